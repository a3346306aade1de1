//! Reads what processes have used.

use std::{thread, time::Duration};

use anyhow::{Context, Result, ensure};
use procfs::process::Process;
use xshell::cmd;

use crate::{
    paths::{built, shell},
    rig::{self, Running, privileged, stand_in},
};

/// The `prog_type` of the sampling program.
const PERF_EVENT: u64 = 7;
const SAMPLES_PER_WINDOW: usize = 200;

/// User and system time of all threads, in seconds. `stat` would round it to 10 ms.
pub fn cpu(pids: &[u32]) -> Result<f64> {
    let mut nanoseconds = 0;
    for &pid in pids {
        for task in Process::new(pid as i32)?.tasks()? {
            nanoseconds += task?.schedstat()?.sum_exec_runtime;
        }
    }
    Ok(nanoseconds as f64 / 1e9)
}

/// Files that only root may read, since the sensor's processes hold or have held privileges.
fn read_privileged(files: &str) -> Result<String> {
    let mut reader = Running::start(privileged("sh").args(["-c", &format!("cat {files}")]))?;
    reader.wait()?;
    ensure!(
        !reader.stdout().is_empty(),
        "cannot read {files}: {}",
        reader.stderr()
    );
    Ok(reader.stdout().join("\n"))
}

fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        line.strip_prefix(name)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}

/// Proportional set size, in MiB.
pub fn memory(pids: &[u32]) -> Result<f64> {
    let of = |pid| {
        field(
            &read_privileged(&format!("/proc/{pid}/smaps_rollup"))?,
            "Pss:",
        )
        .context("no Pss")
    };
    Ok(pids.iter().map(of).sum::<Result<u64>>()? as f64 / 1024.0)
}

/// The seconds for which a process's tracepoint programs have run.
pub fn tracepoints(pid: u32) -> Result<f64> {
    let descriptors = read_privileged(&format!("/proc/{pid}/fdinfo/*"))?;
    let programs = descriptors
        .split("pos:")
        .filter(|info| field(info, "prog_type:").is_some_and(|kind| kind != PERF_EVENT));
    Ok(programs
        .filter_map(|info| field(info, "run_time_ns:"))
        .sum::<u64>() as f64
        / 1e9)
}

/// The seconds that one sample takes from the sampled thread: the timer's interrupt and the
/// program in it. A thread that watches the clock adds up its gaps, with sampling and without.
pub fn sample_cost() -> Result<f64> {
    const SECONDS: usize = 5;
    let renderer = stand_in::renderer("gaps")?;
    let lost_in_next_seconds = || -> Result<f64> {
        let first = renderer.stdout().len();
        thread::sleep(Duration::from_secs(SECONDS as u64));
        let totals = rig::wait_for("the stand-in", || {
            Ok(Some(renderer.stdout()).filter(|all| all.len() > first + SECONDS))
        })?;
        Ok((totals[first + SECONDS].parse::<f64>()? - totals[first].parse::<f64>()?) / 1e9)
    };
    let without = lost_in_next_seconds()?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("gaps");
    let mut recorder = rig::record(&file, renderer.pid(), &["--continuous"])?;
    thread::sleep(Duration::from_secs(1));
    let with = lost_in_next_seconds()?;
    recorder.stop()?;

    let (shell, sensor) = (shell()?, built("minerguard"));
    let table = cmd!(shell, "{sensor} export {file}").read()?;
    let ends: Vec<f64> = table
        .lines()
        .filter_map(|row| row.split(',').nth(6)?.parse().ok())
        .collect();
    let [first, .., last] = ends[..] else {
        anyhow::bail!("the stand-in was not sampled")
    };
    let samples_per_second = ((ends.len() - 1) * SAMPLES_PER_WINDOW) as f64 / (last - first);
    Ok((with - without) / SECONDS as f64 / samples_per_second)
}
