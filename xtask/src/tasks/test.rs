//! `cargo xtask test`: every check. Installers, browsers and the guest mostly wait, so compilers
//! and linters run in their idle time.

use std::{
    path::{Path, PathBuf},
    thread,
};

use anyhow::Result;
use minerguard_lab::Engine;
use xshell::cmd;

use super::{build_programs, cargo, dist, ebpf::Toolchain, vm};
use crate::{install, paths::shell, rig};

/// End-to-end tests that only compute.
const OFFLINE: [&str; 2] = ["model_card::", "lintian"];
/// The one that needs a build of its own.
const FROM_GIT: &str = "installed_from_git";

struct Tools {
    python: PathBuf,
    probes: Option<Toolchain>,
}

pub fn main() -> Result<()> {
    install::static_target()?;
    let ((), tools) = meanwhile(build_programs, || {
        let tools = set_up()?;
        on_host(&["--lib", "--test", "browsers", "--"])?;
        Ok(tools)
    })?;
    rig::ask_for_sudo()?;
    dist::main()?;

    let end_to_end =
        |filters: &[&str]| on_host(&[&["--test", "end_to_end", "--"], filters].concat());
    let later = OFFLINE.into_iter().chain([FROM_GIT]);
    let skips: Vec<_> = later.flat_map(|name| ["--skip", name]).collect();
    let build = || {
        // First, as the others would keep the tests waiting for the build folder's lock.
        rig::install_from_git()?;
        cargo(&shell()?, "test")?
            .args(["--quiet", "--no-run"])
            .run()?;
        vm::prepare(&[vm::Suite::Bookworm])
    };
    let (guest, ()) = meanwhile(build, || end_to_end(&skips))?;
    end_to_end(&[FROM_GIT])?;
    let rest = || {
        test_and_lint(tools)?;
        end_to_end(&OFFLINE)
    };
    meanwhile(rest, || guest.run()).map(drop)
}

/// Installs what is lacking, and runs the quick checks.
fn set_up() -> Result<Tools> {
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
            "weka",
            "zstd",
        ]
        .map(|it| (it, it)),
    )?;
    install::programs(&rig::Desktop::PROGRAMS)?;
    if let Err(error) = install::programs(&[("perf", "linux-perf")]) {
        eprintln!("The counters cannot be compared with perf's: {error:#}");
    }
    install::prometheus()?;
    let (promtool, python) = (install::promtool()?, install::python()?);
    let check = "the eBPF object is not compared with its source";
    let probes = install::or_skip(Toolchain::install(), check)?;
    vm::install_tools()?;
    rig::ask_for_sudo()?;
    cmd!(shell, "cargo fmt --all --check").run()?;
    check_deployment(&promtool)?;
    check_python(&python)?;
    minerguard_lab::build(&[])?;
    Ok(Tools { python, probes })
}

/// One at a time, as each sensor sees every renderer on the machine. Output is shown, so that a
/// test which this host cannot run is heard saying so.
fn on_host(choice: &[&str]) -> Result<()> {
    let shell = shell()?;
    let test = cmd!(
        shell,
        "cargo test --locked --package xtask --package minerguard-lab"
    );
    Ok(test
        .args(choice)
        .args(["--nocapture", "--test-threads=1"])
        .run()?)
}

/// `chore` gets the processor only while `work` has no use for it.
fn meanwhile<C: Send, W>(
    chore: impl FnOnce() -> Result<C> + Send,
    work: impl FnOnce() -> Result<W>,
) -> Result<(C, W)> {
    thread::scope(|scope| {
        // On Linux this lowers one thread, and whatever that starts.
        let chore = scope.spawn(|| {
            rustix::process::nice(19)
                .map_err(Into::into)
                .and_then(|_| chore())
        });
        // The wait for the chore can be long.
        let worked = work().inspect_err(|error| eprintln!("FAILED: {error:#}"));
        let done = chore
            .join()
            .unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        Ok((done?, worked?))
    })
}

fn test_and_lint(Tools { python, probes }: Tools) -> Result<()> {
    let shell = shell()?;
    let tests = cargo(&shell, "test")?.env("MINERGUARD_PYTHON", python.join("python"));
    tests.args(["--", "--nocapture"]).run()?;
    cmd!(
        shell,
        "cargo clippy --quiet --locked --workspace --all-targets -- -Dwarnings"
    )
    .run()?;
    cmd!(shell, "npm --prefix lab run check").run()?;
    probes.map_or(Ok(()), |it| it.check())
}

fn check_deployment(promtool: &Path) -> Result<()> {
    let shell = shell()?;
    cmd!(shell, "shellcheck .ci/run deploy/deb/postinst deploy/deb/prerm deploy/deb/postrm deploy/scan/deb/postinst deploy/scan/deb/prerm deploy/scan/deb/postrm").run()?;
    for folder in ["deploy/prometheus", "deploy/scan"] {
        cmd!(shell, "{promtool} check rules {folder}/rules.yml").run()?;
        cmd!(shell, "{promtool} test rules {folder}/rules.test.yml").run()?;
    }
    Ok(())
}

fn check_python(tools: &Path) -> Result<()> {
    let shell = shell()?;
    shell.change_dir("ransom/peers");
    shell.set_var("RUFF_NO_CACHE", "true");
    shell.set_var("MYPY_CACHE_DIR", tools.with_file_name("mypy"));
    cmd!(shell, "{tools}/ruff check").run()?;
    cmd!(shell, "{tools}/ruff format --check").run()?;
    Ok(cmd!(shell, "{tools}/mypy .").run()?)
}
