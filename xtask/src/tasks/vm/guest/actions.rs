//! The checks that run inside the guest, as root, with the sensor as a systemd service.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::Shell;

use crate::{
    paths::built,
    rig::{Running, held, stand_in, wait_for, wait_until},
};

pub const PASSED: &str = "The guest passed every check.";
const EVENTS: &str = "/var/log/minerguard.jsonl";
const AS_USER: &str =
    "setpriv --reuid=1000 --regid=1000 --clear-groups env XDG_RUNTIME_DIR=/run/user/1000";

type Check = fn() -> Result<()>;

const CHECKS: [(&str, Check); 6] = [
    (
        "a throttle keeps the tab's limits, and lasts through a reload and a restart",
        throttle,
    ),
    (
        "a freeze is undone when the sensor, or its whole unit, is killed",
        freeze,
    ),
    ("a CPU quota is put right when systemd undoes it", quota),
    ("a snap keeps the name of its cgroup", snap),
    ("a kill ends the renderer", kill),
    (
        "a logout ends a frozen tab and leaves nothing behind",
        logout,
    ),
];

pub fn main() -> Result<()> {
    ensure!(
        Path::new("/job/debug/xtask").exists(),
        "this is for the guest of `cargo xtask vm`"
    );
    ensure!(
        run("stat -f -c %T /sys/fs/cgroup")? == "cgroup2fs",
        "the guest lacks cgroup v2"
    );
    println!(
        "Linux {}, {}",
        run("uname -r")?,
        run("systemctl show -p Version")?
    );
    run("useradd --uid 1000 --create-home tester")?;
    run("systemd-run --uid=tester -p PAMName=login sleep infinity")?;
    wait_until("the login", || Ok(Path::new("/run/user/1000/bus").exists()))?;
    for (name, check) in CHECKS {
        let report = || {
            let log = run("journalctl --no-pager -u minerguard").unwrap_or_default();
            format!(
                "FAILED: {name}\n{}\n{log}",
                fs::read_to_string(EVENTS).unwrap_or_default()
            )
        };
        check().and_then(|()| clean_up()).with_context(report)?;
        println!("ok: {name}");
    }
    println!("{PASSED}");
    Ok(())
}

/// A command line, split at spaces.
fn run(line: &str) -> Result<String> {
    Ok(Shell::new()?
        .cmd("env")
        .args(line.split(' '))
        .quiet()
        .read()?)
}

fn start_sensor(variables: &str, flags: &str) -> Result<()> {
    let program = built("minerguard").display().to_string();
    let unit = format!(
        "[Service]\nEnvironment={variables}\nExecStart={program} run {flags}\n\
         ExecStopPost=sh -c '{program} release --all >&2'\nStandardOutput=append:{EVENTS}\n"
    );
    fs::write("/etc/systemd/system/minerguard.service", unit)?;
    run("systemctl daemon-reload")?;
    run("systemctl restart minerguard").map(drop)
}

fn clean_up() -> Result<()> {
    run("systemctl stop minerguard")?;
    ensure!(held::nests().is_empty(), "{:?} is left", held::nests());
    Ok(())
}

/// In a scope with a limit, as a desktop starts a browser.
fn miner(manager: &str) -> Result<Running> {
    let program = stand_in::program();
    let line = format!(
        "{manager} --scope -p MemoryMax=200M {} --type=renderer hash",
        program.display()
    );
    stand_in::start("env", &line.split(' ').collect::<Vec<_>>())
}

fn users_miner() -> Result<Running> {
    miner(&format!("{AS_USER} systemd-run --user"))
}

/// Counts from 0.
fn event(pid: u32, action: &str, n: usize) -> Result<Value> {
    wait_for(&format!("{action} event {n}"), || {
        let text = fs::read_to_string(EVENTS).unwrap_or_default();
        let events = text.lines().flat_map(serde_json::from_str::<Value>);
        Ok(events
            .filter(|it| it["process"]["pid"] == pid && it["event"]["action"] == action)
            .nth(n))
    })
}

fn reload() -> Result<()> {
    run("systemctl daemon-reload")?;
    run(&format!("{AS_USER} systemctl --user daemon-reload")).map(drop)
}

fn throttle() -> Result<()> {
    let miner = users_miner()?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    start_sensor("", "--confirm-after 3s --action throttle")?;
    let throttled = event(pid, "throttled", 0)?;
    let unit = throttled["minerguard"]["unit"]
        .as_str()
        .context("no unit")?;
    ensure!(
        home.trim().ends_with(unit) && throttled["user"]["name"] == "tester",
        "{throttled}"
    );
    ensure!(held::cgroups(pid)?.starts_with(&format!("{}/minerguard-", home.trim())));
    held::check_throttled(pid)?;
    reload()?;
    held::check_throttled(pid)?;
    start_sensor("", "--confirm-after 24h --action throttle")?;
    event(pid, "throttled", 1)?;
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(held::cgroups(pid)? == home);
    held::wait_until_free(pid)
}

fn freeze() -> Result<()> {
    let miner = users_miner()?;
    for (n, whom) in ["main", "all"].into_iter().enumerate() {
        start_sensor("", "--confirm-after 3s --action freeze")?;
        event(miner.pid(), "frozen", n)?;
        reload()?;
        ensure!(held::load(miner.pid(), Duration::from_secs(2))? == 0.0);
        run(&format!(
            "systemctl kill --signal=KILL --kill-whom={whom} minerguard"
        ))?;
        held::wait_until_free(miner.pid())?;
    }
    Ok(())
}

fn quota() -> Result<()> {
    let miner = miner("systemd-run -p CPUWeight=50")?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    start_sensor("container=podman", "--confirm-after 3s --action freeze")?;
    ensure!(event(pid, "throttled", 0)?["minerguard"]["method"] == "cpu_quota");
    held::check_throttled(pid)?;
    reload()?;
    let scope = format!("/sys/fs/cgroup{}", home.trim().trim_start_matches("0::"));
    // Whether systemd takes the controller back depends on its version, so the check does it too.
    fs::write(format!("{scope}/cgroup.subtree_control"), "-cpu")?;
    event(pid, "action_failed", 0)?;
    event(pid, "throttled", 1)?;
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(fs::read_to_string(format!("{scope}/cgroup.type"))?.trim() == "domain");
    held::wait_until_free(pid)
}

fn snap() -> Result<()> {
    const SCOPE: &str = "snap.chromium.chromium-1.scope";
    let miner = miner(&format!("{AS_USER} systemd-run --user --unit={SCOPE}"))?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    start_sensor("", "--confirm-after 3s --action throttle")?;
    event(pid, "throttled", 0)?;
    ensure!(held::is_nested(pid)? && held::cgroups(pid)?.trim().ends_with(SCOPE));
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(held::cgroups(pid)? == home);
    Ok(())
}

fn kill() -> Result<()> {
    let miner = users_miner()?;
    start_sensor("", "--confirm-after 3s --action kill")?;
    event(miner.pid(), "killed", 0)?;
    ensure!(!held::is_alive(miner.pid()));
    Ok(())
}

fn logout() -> Result<()> {
    let miner = users_miner()?;
    start_sensor("", "--confirm-after 3s --action freeze")?;
    event(miner.pid(), "frozen", 0)?;
    run("loginctl terminate-user tester")?;
    event(miner.pid(), "ended", 0)?;
    wait_until("the user's slice to go", || {
        Ok(!Path::new("/sys/fs/cgroup/user.slice/user-1000.slice").exists())
    })?;
    ensure!(
        !run("journalctl --no-pager")?.contains("timed out. Killing"),
        "the logout had to wait for the tab"
    );
    ensure!(fs::read_dir("/var/lib/minerguard/holds")?.count() == 0);
    Ok(())
}
