//! `cargo xtask vm`: checks what needs systemd and cgroup v2, or changes the machine, in emulated
//! Debian guests with no network.

pub mod guest;
mod image;

use std::{
    fs,
    path::Path,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use xshell::{TempDir, cmd};

use self::image::Image;
pub use self::image::Suite;
use super::{
    build_programs,
    dist::{Release, SCANNER, SENSOR},
};
use crate::{
    install,
    paths::{STATIC, shell, target},
    rig::Running,
};

const PATIENCE: Duration = Duration::from_secs(30 * 60);

#[derive(clap::Args)]
pub struct Args {
    /// The guests to run [default: all]
    suites: Vec<Suite>,
}

pub fn main(args: &Args) -> Result<()> {
    install_tools()?;
    let suites = match &args.suites[..] {
        [] => Suite::value_variants(),
        suites => suites,
    };
    prepare(suites)?.run()
}

pub fn install_tools() -> Result<()> {
    install::qemu()?;
    image::install_tools()
}

/// The guests, and a folder with what they are to do.
pub struct Job {
    guests: Vec<(Suite, Image)>,
    folder: TempDir,
}

impl Job {
    pub fn run(&self) -> Result<()> {
        self.guests.iter().try_for_each(|(suite, image)| {
            boot(image, self.folder.path()).with_context(|| format!("in {suite:?}"))
        })
    }
}

pub fn prepare(suites: &[Suite]) -> Result<Job> {
    build_programs()?;
    let (shell, programs) = (shell()?, target().join(STATIC));
    cmd!(
        shell,
        "cargo build --locked --package xtask --bins --target {STATIC}"
    )
    .run()?;
    let folder = shell.create_temp_dir()?;
    shell.change_dir(folder.path());
    let packages = shell.create_dir("packages")?;
    // The second is for the upgrade.
    Release::new(SENSOR, 1)?.deb(&packages)?;
    Release::new(SENSOR, 2)?.deb(&packages)?;
    Release::new(SENSOR, 1)?.rpm(&packages)?;
    Release::new(SCANNER, 1)?.deb(&packages)?;
    // The guest unpacks it as `/job`, and takes that for its target folder.
    cmd!(shell, "tar -cf job.tar --owner=0 --group=0 --mode=755 packages -C {programs} debug/stand-in debug/xtask").run()?;
    let guests = suites.iter().map(|&suite| Ok((suite, Image::of(suite)?)));
    Ok(Job {
        guests: guests.collect::<Result<_>>()?,
        folder,
    })
}

/// `folder` has the job.
fn boot(image: &Image, folder: &Path) -> Result<()> {
    // A comma in an option's value is written twice.
    let disk = image.disk().to_string_lossy().replace(',', ",,");
    let mut qemu = Command::new("qemu-system-x86_64");
    qemu.args(
        "-accel tcg -smp 2 -m 1024 -nic none -display none -monitor none -no-reboot".split(' '),
    )
    .args(["-serial", "file:console", "-serial", "stdio"])
    .args([
        "-drive",
        &format!("file={disk},format=raw,if=virtio,snapshot=on"),
    ])
    .args(["-drive", "file=job.tar,format=raw,if=virtio,readonly=on"])
    .args(["-append", "root=/dev/vda rw console=ttyS0 quiet panic=-1"])
    .arg("-kernel")
    .arg(image.kernel())
    .arg("-initrd")
    .arg(image.initrd())
    .current_dir(folder);
    let mut machine = Running::start(&mut qemu)?;
    let (started, mut shown) = (Instant::now(), 0);
    let mut has_ended = false;
    while !has_ended && started.elapsed() < PATIENCE {
        sleep(Duration::from_secs(1));
        has_ended = machine.has_ended()?;
        for line in &machine.stdout()[shown..] {
            println!("{line}");
            shown += 1;
        }
    }
    // Silence counts as failure.
    ensure!(
        machine
            .stdout()
            .iter()
            .any(|line| line.trim() == guest::PASSED),
        "the guest did not pass. QEMU and the console said:\n{}\n{}",
        machine.stderr(),
        String::from_utf8_lossy(&fs::read(folder.join("console")).unwrap_or_default()),
    );
    Ok(())
}
