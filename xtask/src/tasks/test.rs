//! `cargo xtask test`: every check, the quickest first.

use anyhow::Result;
use minerguard_lab::Engine;
use xshell::cmd;

use super::{PROGRAMS, build_programs, dist, ebpf::Toolchain, vm};
use crate::{install, paths::shell, rig};

pub fn main() -> Result<()> {
    let shell = shell()?;
    install::lab(&[Engine::Chromium, Engine::Firefox, Engine::Epiphany])?;
    install::programs(
        &[
            "curl",
            "git",
            "lintian",
            "openssl",
            "shellcheck",
            "strace",
            "tmux",
            "zstd",
        ]
        .map(|it| (it, it)),
    )?;
    install::programs(&rig::Desktop::PROGRAMS)?;
    if let Err(error) = install::programs(&[("perf", "linux-perf")]) {
        eprintln!("The counters cannot be compared with perf's: {error:#}");
    }
    install::prometheus()?;
    let promtool = install::promtool()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(
        shell,
        "cargo clippy --locked --workspace --all-targets -- -Dwarnings"
    )
    .run()?;
    let check = "the eBPF object is not compared with its source";
    if let Some(toolchain) = install::or_skip(Toolchain::install(), check)? {
        toolchain.check()?;
    }
    cmd!(
        shell,
        "shellcheck .ci/run deploy/deb/postinst deploy/deb/prerm deploy/deb/postrm"
    )
    .run()?;
    cmd!(shell, "{promtool} check rules deploy/prometheus/rules.yml").run()?;
    cmd!(
        shell,
        "{promtool} test rules deploy/prometheus/rules.test.yml"
    )
    .run()?;
    minerguard_lab::build(&[])?;
    cmd!(shell, "npm --prefix lab run check").run()?;

    build_programs()?;
    // Output is shown, so that a test which this host cannot run is heard saying so.
    cmd!(shell, "cargo test --release --locked {PROGRAMS...} --package minerguard-models --package minerguard-ebpf -- --nocapture").run()?;
    rig::ask_for_sudo()?;
    dist::main()?;
    // One at a time, as each sensor sees every renderer on the machine.
    cmd!(shell, "cargo test --locked --package xtask --package minerguard-lab -- --nocapture --test-threads=1").run()?;
    vm::check(&[vm::Suite::Bookworm])
}
