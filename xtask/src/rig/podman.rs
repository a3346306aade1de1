//! Podman with a store of its own, so that the machine's images and containers are left alone.

use std::ffi::OsString;

use anyhow::Result;
use tempfile::TempDir;

use crate::{
    install::{self, as_root},
    paths::shell,
};

pub struct Podman(TempDir);

impl Podman {
    pub fn new() -> Result<Self> {
        // crun refuses a host with hybrid cgroups.
        install::programs(&[("runc", "runc"), ("podman", "podman")])?;
        Ok(Self(TempDir::new()?))
    }

    /// The start of a command line, to be run as root.
    pub fn words(&self) -> Vec<OsString> {
        let fixed = "podman --storage-driver=vfs --events-backend=none --cgroup-manager=cgroupfs --runtime=runc";
        let folders = ["root", "runroot", "tmpdir"]
            .into_iter()
            .flat_map(|name| [format!("--{name}").into(), self.0.path().join(name).into()]);
        fixed
            .split(' ')
            .map(OsString::from)
            .chain(folders)
            .collect()
    }
}

impl Drop for Podman {
    fn drop(&mut self) {
        let Ok(shell) = shell() else { return };
        let podman = as_root(&shell).args(self.words()).quiet().ignore_stdout();
        let _ = podman.args(["rm", "--all", "--force"]).run();
        let remove = as_root(&shell)
            .args(["rm", "-rf", "--one-file-system"])
            .quiet();
        let _ = remove.arg(self.0.path()).run();
    }
}
