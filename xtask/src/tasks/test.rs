//! `cargo xtask test`: every check, the quickest first.

use std::env;

use anyhow::Result;
use minerguard_lab::Engine;
use xshell::cmd;

use super::{PROGRAMS, build_programs, ebpf::Toolchain};
use crate::{install, paths::shell, rig};

pub fn main() -> Result<()> {
    let shell = shell()?;
    install::lab(&[Engine::Chromium, Engine::Firefox, Engine::Epiphany])?;
    install::programs(&[("git", "git"), ("tmux", "tmux"), ("zstd", "zstd")])?;
    install::programs(&rig::Desktop::PROGRAMS)?;
    if let Err(error) = install::programs(&[("perf", "linux-perf")]) {
        eprintln!("The counters cannot be compared with perf's: {error:#}");
    }
    install::prometheus()?;
    install::promtool()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(
        shell,
        "cargo clippy --locked --workspace --all-targets -- -Dwarnings"
    )
    .run()?;
    match Toolchain::install() {
        Ok(toolchain) => toolchain.check()?,
        Err(error) if env::var_os("CI").is_some() => return Err(error),
        Err(error) => {
            eprintln!("SKIPPED: the eBPF object is not compared with its source: {error:#}")
        }
    }
    minerguard_lab::build(&[])?;
    cmd!(shell, "npm --prefix lab run check").run()?;

    build_programs()?;
    // Output is shown, so that a test which this host cannot run is heard saying so.
    cmd!(shell, "cargo test --release --locked {PROGRAMS...} --package minerguard-models --package minerguard-ebpf -- --nocapture").run()?;
    rig::ask_for_sudo()?;
    // One at a time, as each sensor sees every renderer on the machine.
    cmd!(shell, "cargo test --locked --package xtask --package minerguard-lab -- --nocapture --test-threads=1").run()?;
    Ok(())
}
