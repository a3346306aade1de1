//! A guest's disk, kernel and initrd, built once and kept in the cache.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::cmd;

use crate::{
    install::{self, as_root},
    paths::{cache, shell},
    tasks::corpus::choice::hash,
};

const PACKAGES: &str =
    "ca-certificates,systemd-sysv,udev,dbus-user-session,libpam-systemd,libnss-systemd,rpm";
/// The job comes as a tar on the second disk, and answers on the second serial port.
const JOB: &str = "\
[Unit]
After=basic.target systemd-logind.service systemd-user-sessions.service
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Environment=CARGO_TARGET_DIR=/job
ExecStart=sh -c 'exec > /dev/ttyS1 2>&1; mkdir /job && tar -xf /dev/vdb -C /job && /job/debug/xtask guest'
";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Suite {
    /// Debian 11, with Linux 5.10
    Bullseye,
    /// Debian 12, with Linux 6.1
    Bookworm,
    /// Debian 13, with Linux 6.12
    Trixie,
}

impl Suite {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn kernel(self) -> &'static str {
        match self {
            // That of its last point release. Later ones have left the mirrors.
            Self::Bullseye => "linux-image-5.10.0-32-cloud-amd64",
            _ => "linux-image-cloud-amd64",
        }
    }
}

pub fn install_tools() -> Result<()> {
    install::programs(&[("mmdebstrap", "mmdebstrap")])?;
    for (file, package) in [
        ("/usr/sbin/mke2fs", "e2fsprogs"),
        (
            "/usr/share/keyrings/debian-archive-keyring.gpg",
            "debian-archive-keyring",
        ),
    ] {
        if !Path::new(file).exists() {
            install::apt(&[package])?;
        }
    }
    Ok(())
}

pub struct Image(PathBuf);

impl Image {
    pub fn of(suite: Suite) -> Result<Self> {
        let (packages, suite) = (format!("{PACKAGES},{}", suite.kernel()), suite.name());
        let recipe = hash(&[&packages, JOB].concat());
        let image = Self(cache()?.join(format!("vm/{suite}-{recipe:x}")));
        if !image.disk().exists() {
            eprintln!("Building a Debian {suite} guest in {}.", image.0.display());
            image.build(&suite, &packages)?;
        }
        Ok(image)
    }

    pub fn disk(&self) -> PathBuf {
        self.0.join("disk")
    }

    pub fn kernel(&self) -> PathBuf {
        self.0.join("vmlinuz")
    }

    pub fn initrd(&self) -> PathBuf {
        self.0.join("initrd.img")
    }

    fn build(&self, suite: &str, packages: &str) -> Result<()> {
        let shell = shell()?;
        shell.change_dir(shell.create_dir(&self.0)?);
        shell.write_file("job.service", JOB)?;
        let script = r#"
            rm -rf --one-file-system root
            mmdebstrap --quiet --variant=apt --include="$2" "$1" root
            cp job.service root/etc/systemd/system
            ln -s ../job.service root/etc/systemd/system/multi-user.target.wants
            install -m 644 root/vmlinuz root/initrd.img .
            mke2fs -q -F -t ext4 -d root draft 2G
            rm -rf --one-file-system root
        "#;
        as_root(&shell)
            .args(["sh", "-ec", script, "sh", suite, packages])
            .quiet()
            .run()?;
        Ok(cmd!(shell, "mv draft disk").quiet().run()?)
    }
}
