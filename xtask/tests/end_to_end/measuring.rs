//! What the kernel programs count, beside the kernel's own accounts.

use std::{path::Path, thread, time::Duration};

use anyhow::{Context, Result};
use procfs::process::Process;
use rustix::process::Signal;
use serde_json::Value;
use xshell::cmd;
use xtask::{
    paths::shell,
    rig::{self, Running, Sensor, stand_in, wait_until},
};

/// Run time in microseconds, and voluntary switches, of all threads.
fn accounts(pid: u32) -> Result<(f64, f64)> {
    let (mut run, mut sleeps) = (0, 0);
    for task in Process::new(pid as i32)?.tasks()? {
        let task = task?;
        run += task.schedstat()?.sum_exec_runtime;
        sleeps += task.status()?.voluntary_ctxt_switches.unwrap_or_default();
    }
    Ok((run as f64 / 1e3, sleeps as f64))
}

/// A recording as `zstd` and any JSON reader see it.
fn snapshots(file: &Path) -> Result<Vec<Value>> {
    let shell = shell()?;
    let text = cmd!(shell, "zstd --decompress --stdout {file}")
        .ignore_status()
        .ignore_stderr()
        .read()?;
    Ok(text
        .lines()
        .skip(1)
        .map_while(|line| serde_json::from_str(line).ok())
        .collect())
}

fn halt(process: &mut Running) -> Result<()> {
    process.signal(Signal::STOP)?;
    let stat = || Process::new(process.pid() as i32)?.stat();
    wait_until("it to stop", || Ok(stat()?.state == 'T'))
}

#[test]
fn run_time_and_wakeups_agree_with_the_kernels_accounts() -> Result<()> {
    let (mut renderer, folder) = (stand_in::renderer("nap")?, tempfile::tempdir()?);
    let file = folder.path().join("nap.rec");
    halt(&mut renderer)?;
    let before = accounts(renderer.pid())?;
    let mut recorder = rig::record(&file, renderer.pid(), &[])?;
    renderer.signal(Signal::CONT)?;
    thread::sleep(Duration::from_secs(4));
    halt(&mut renderer)?;
    let (after, taken) = (accounts(renderer.pid())?, snapshots(&file)?.len());
    wait_until("more snapshots", || Ok(snapshots(&file)?.len() > taken + 1))?;
    recorder.stop()?;

    let all = snapshots(&file)?;
    let totals = all
        .iter()
        .rev()
        .find_map(|snapshot| snapshot["totals"][0].get(1))
        .context("no totals")?;
    let ratio = |name: &str, expected: f64| totals[name].as_f64().unwrap_or_default() / expected;
    // The probes charge time that a hypervisor steals, and the kernel's accounts do not.
    assert!(
        (0.95..1.25).contains(&ratio("run_us", after.0 - before.0)),
        "{totals} {before:?} {after:?}"
    );
    assert!(
        (0.95..1.05).contains(&ratio("wakeups", after.1 - before.1)),
        "{totals} {before:?} {after:?}"
    );
    assert!(totals["switches"].as_u64() >= totals["wakeups"].as_u64());
    Ok(())
}

#[test]
fn a_thread_that_never_yields_shows_in_every_snapshot() -> Result<()> {
    let (renderer, folder) = (stand_in::renderer("spin")?, tempfile::tempdir()?);
    // Nothing preempts a real-time thread, until the kernel's throttle does once a second.
    let (shell, pid) = (shell()?, renderer.pid().to_string());
    if cmd!(shell, "chrt --all-tasks --fifo --pid 1 {pid}")
        .quiet()
        .ignore_stderr()
        .run()
        .is_err()
    {
        eprintln!(
            "NOTE: real-time priority is refused here, so other threads may preempt this one"
        );
    }
    let file = folder.path().join("spin.rec");
    rig::record(&file, renderer.pid(), &["--continuous", "--duration", "4s"])?.wait()?;
    let all = snapshots(&file)?;
    assert!(all.len() > 3);
    assert!(
        all[1..]
            .iter()
            .all(|snapshot| snapshot["totals"].is_array()),
        "{all:?}"
    );
    Ok(())
}

#[test]
fn threads_born_during_a_burst_are_sampled() -> Result<()> {
    let sensor = Sensor::start(&[])?;
    let renderer = stand_in::renderer("churn")?;
    // No one thread lives for a tenth of a window.
    assert_ne!(
        sensor.wait_for_windows(renderer.pid(), 2)?["state"],
        "quiet"
    );
    assert!(
        sensor
            .metric(r#"minerguard_perf_events_total{event="page_faults"}"#)
            .is_ok()
    );
    Ok(())
}

#[test]
fn a_quiet_renderer_is_not_sampled() -> Result<()> {
    let (renderer, folder) = (stand_in::renderer("idle")?, tempfile::tempdir()?);
    let file = folder.path().join("idle.rec");
    let mut recorder = rig::record(&file, renderer.pid(), &["--continuous"])?;
    wait_until("some snapshots", || Ok(snapshots(&file)?.len() > 2))?;
    let mut descriptors = Running::start(
        rig::privileged("ls")
            .arg("-l")
            .arg(format!("/proc/{}/fd", recorder.pid())),
    )?;
    descriptors.wait()?;
    recorder.stop()?;
    let descriptors = descriptors.stdout().join("\n");
    assert!(
        descriptors.contains("bpf-prog") && !descriptors.contains("perf_event"),
        "{descriptors}"
    );
    Ok(())
}
