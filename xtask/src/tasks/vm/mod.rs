//! `cargo xtask vm`: checks what needs systemd and cgroup v2, in an emulated Debian with no network.

pub mod guest;
mod image;

use std::{
    fs,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use xshell::cmd;

use self::image::Image;
use super::build_for_rig;
use crate::{
    install,
    paths::{shell, target},
    rig::Running,
};

const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// Within the target folder, which the guest calls `/job`.
const PROGRAMS: [&str; 3] = ["release/minerguard", "debug/stand-in", "debug/xtask"];

pub fn main() -> Result<()> {
    install::qemu()?;
    build_for_rig()?;
    let image = Image::of("bookworm")?;
    let (shell, target) = (shell()?, target());
    let folder = shell.create_temp_dir()?;
    shell.change_dir(folder.path());
    cmd!(
        shell,
        "tar -cf job.tar --owner=0 --group=0 --mode=755 -C {target} {PROGRAMS...}"
    )
    .run()?;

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
    .current_dir(folder.path());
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
        String::from_utf8_lossy(&fs::read(folder.path().join("console")).unwrap_or_default()),
    );
    Ok(())
}
