//! What bounds an action, and what happens when one cannot be done as wished.

use std::{fs, process::Command};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;
use xshell::cmd;
use xtask::{
    install::is_root,
    paths::{built, shell},
    rig::{Running, Sensor, held, privileged, stand_in, wait_until},
};

use crate::actions::settings;

fn miner() -> Result<Running> {
    stand_in::renderer("hash")
}

fn signal(pid: u32, signal: Signal) -> Result<()> {
    Ok(kill_process(
        Pid::from_raw(pid.cast_signed()).context("no process")?,
        signal,
    )?)
}

fn sensor_by(mut wrapper: Command, arguments: &[&str], pid: u32, action: &str) -> Result<Sensor> {
    wrapper.args(arguments).arg(built("minerguard"));
    Sensor::acting_with(wrapper, TempDir::new()?, &[pid], &settings(action))
}

#[test]
fn an_action_expires_and_is_renewed_only_within_the_hourly_limit() -> Result<()> {
    let miner = miner()?;
    let (pid, limits) = (
        miner.pid(),
        settings("freeze") + "action-expires = '5s'\nactions-per-hour = 2",
    );
    let mut sensor = Sensor::acting_on(&[pid], &limits)?;
    let event = sensor.wait_for_event(pid, "action_failed")?;
    assert_eq!(
        event["event"]["reason"],
        "the limit of 2 actions an hour is reached"
    );
    assert_eq!(sensor.actions(pid)?.matches("frozen released").count(), 2);
    held::wait_until_free(pid)?;

    sensor.process.stop()?;
    sensor.restart(&[pid], &limits)?;
    sensor.wait_for_event(pid, "action_failed").map(drop)
}

#[test]
fn apps_and_extensions_are_only_reported_unless_configured() -> Result<()> {
    for (flag, setting) in [
        ("--app-path=/opt/app.asar", "act-on-apps"),
        ("--extension-process", "act-on-browser-pages"),
    ] {
        let app = stand_in::start(stand_in::program(), &["--type=renderer", flag, "hash"])?;
        let mut sensor = Sensor::acting_on(&[app.pid()], &settings("kill"))?;
        let event = sensor.wait_for_event(app.pid(), "confirmed")?;
        assert!(
            event["event"]["reason"]
                .as_str()
                .unwrap()
                .ends_with(setting)
        );
        sensor.process.stop()?;
        held::wait_until_free(app.pid())?;
        sensor.restart(
            &[app.pid()],
            &format!("{}{setting} = true", settings("kill")),
        )?;
        sensor.wait_for_event(app.pid(), "killed")?;
    }
    Ok(())
}

#[test]
fn a_miner_that_is_thawed_or_moved_out_is_reported_and_held_again() -> Result<()> {
    let miner = miner()?;
    let pid = miner.pid();
    let sensor = Sensor::acting_on(&[pid], &settings("freeze"))?;
    let undoings = [
        ("cgroup.freeze", 0, "it still uses"),
        ("../cgroup.procs", pid, "another program undid it"),
    ];
    for (n, (file, value, reason)) in undoings.into_iter().enumerate() {
        sensor.wait_for_nth_event(pid, "frozen", n)?;
        let (cgroups, mut nests) = (held::cgroups(pid)?, held::nests().into_iter());
        let nest = nests
            .find(|it| cgroups.contains(it.file_name().unwrap().to_str().unwrap()))
            .unwrap();
        let mut write = privileged("sh");
        write
            .args(["-c", &format!("echo {value} > \"$0\"")])
            .arg(nest.join(file));
        assert!(crate::finish(&mut write)?.0);
        let event = sensor.wait_for_nth_event(pid, "action_failed", n)?;
        assert!(
            event["event"]["reason"]
                .as_str()
                .unwrap()
                .starts_with(reason),
            "{event}"
        );
    }
    sensor.wait_for_nth_event(pid, "frozen", 2).map(drop)
}

#[test]
fn a_guardian_is_replaced_and_release_works_when_both_are_dead() -> Result<()> {
    let miner = miner()?;
    let pid = miner.pid();
    let mut sensor = Sensor::acting_on(&[pid], &settings("freeze"))?;
    sensor.wait_for_event(pid, "frozen")?;
    let guardian = |sensor: &Sensor| {
        let is_it = |pid: &u32| {
            fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"mg-guardian\n")
        };
        anyhow::Ok(sensor.pids()?.into_iter().find(is_it))
    };
    let first = guardian(&sensor)?.unwrap();
    signal(first, Signal::KILL)?;
    wait_until("another guardian", || {
        Ok(guardian(&sensor)?.is_some_and(|it| it != first))
    })?;

    sensor.process.signal(Signal::STOP)?;
    signal(guardian(&sensor)?.unwrap(), Signal::KILL)?;
    sensor.process.signal(Signal::KILL)?;
    sensor.process.wait()?;
    assert!(held::is_nested(pid)?);
    assert_eq!(
        sensor.tell("release --all")?,
        format!("Released process {pid}.\n")
    );
    held::wait_until_free(pid)
}

#[test]
fn in_a_container_nothing_is_frozen() -> Result<()> {
    let miner = miner()?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    let mut sensor = sensor_by(privileged("env"), &["container=podman"], pid, "freeze")?;
    match sensor.wait_for_event(pid, "throttled")?["minerguard"]["method"].as_str() {
        Some("cpu_quota") => held::check_throttled(pid)?,
        method => {
            assert_eq!(method, Some("idle_scheduling"));
            eprintln!("SKIPPED: a CPU quota needs the cpu controller in this test's cgroup");
        }
    }
    sensor.process.stop()?;
    assert_eq!(held::cgroups(pid)?, home);
    Ok(())
}

#[test]
fn without_cgroups_a_miner_gets_idle_scheduling() -> Result<()> {
    let miner = miner()?;
    let (pid, hide) = (
        miner.pid(),
        r#"mount -t tmpfs none /sys/fs/cgroup && exec "$@""#,
    );
    let policies = || {
        let threads = Process::new(pid.cast_signed())?.tasks()?;
        threads
            .map(|it| Ok(it?.stat()?.policy))
            .collect::<Result<Vec<_>>>()
    };
    let before = policies()?;
    let mut sensor = sensor_by(
        privileged("unshare"),
        &["--mount", "sh", "-c", hide, "sh"],
        pid,
        "throttle",
    )?;
    assert_eq!(
        sensor.wait_for_event(pid, "throttled")?["minerguard"]["method"],
        "idle_scheduling"
    );
    const SCHED_IDLE: u32 = 5;
    assert_eq!(policies()?, [Some(SCHED_IDLE); 2]);
    sensor.process.signal(Signal::KILL)?;
    wait_until("the guardian to undo it", || Ok(policies()? == before))
}

#[test]
fn a_full_disk_is_reported_and_loses_no_incident() -> Result<()> {
    if !is_root() {
        eprintln!("SKIPPED: mounting a small disk needs root");
        return Ok(());
    }
    let (shell, folder, miner) = (shell()?, TempDir::new()?, miner()?);
    let (disk, pid) = (folder.path().to_owned(), miner.pid());
    // The mount is the sensor's own, and goes with it.
    let mut command = privileged("unshare");
    let fill = r#"exec 3< "$0/config.toml"; mount -t tmpfs -o size=1m none "$0" &&
        { cat <&3 > "$0/config.toml"; cat /dev/zero > "$0/filler"; exec "$@"; }"#;
    command
        .args(["--mount", "sh", "-c", fill])
        .arg(&disk)
        .arg(built("minerguard"));
    let sensor = Sensor::acting_with(command, folder, &[pid], &settings("none"))?;
    let incident = sensor.wait_for_event(pid, "confirmed")?["minerguard"]["incident"].take();
    let store_is_up = || sensor.metric("minerguard_source_up{source=\"store\"}");
    assert_eq!(
        (store_is_up()?, sensor.metric("minerguard_ready")?),
        (0.0, 1.0)
    );
    assert!(
        sensor.process.stderr().contains("disk is full"),
        "{}",
        sensor.process.stderr()
    );

    let (within, program) = (sensor.process.pid().to_string(), built("minerguard"));
    cmd!(shell, "nsenter --mount --target {within} rm {disk}/filler").run()?;
    wait_until("the store to recover", || Ok(store_is_up()? == 1.0))?;
    let listed = cmd!(
        shell,
        "nsenter --mount --target {within} {program} incidents --state-dir {disk}"
    )
    .read()?;
    assert!(listed.contains(incident.as_str().unwrap()), "{listed}");
    Ok(())
}
