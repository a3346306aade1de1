//! Reads what processes have used.

use std::{collections::BTreeMap, path::Path, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use crate::{
    paths::{built, shell},
    rig::{self, Running, held, privileged, stand_in},
};

const SAMPLES_PER_WINDOW: usize = 200;

/// User and system time of all threads, in seconds.
pub fn cpu(pids: &[u32]) -> Result<f64> {
    let of_process = |&pid: &u32| held::thread_times(pid)?.sum::<Result<Duration>>();
    let total: Duration = pids.iter().map(of_process).sum::<Result<_>>()?;
    Ok(total.as_secs_f64())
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

/// The seconds for which a process's BPF programs have run.
pub fn programs(pid: u32) -> Result<f64> {
    let descriptors = read_privileged(&format!("/proc/{pid}/fdinfo/*"))?;
    // A program can be open more than once.
    let times: BTreeMap<_, _> = descriptors
        .split("pos:")
        .filter_map(|info| Some((field(info, "prog_id:")?, field(info, "run_time_ns:")?)))
        .collect();
    Ok(times.values().sum::<u64>() as f64 / 1e9)
}

/// The seconds that a sample's interrupt takes from the sampled thread, beyond the program that
/// runs in it. A thread that watches the clock adds up its gaps, with sampling and without, and
/// the median of several rounds is taken.
pub fn interrupt_cost() -> Result<f64> {
    let renderer = stand_in::renderer("gaps")?;
    let lost_in_a_second = || -> Result<f64> {
        let first = renderer.stdout().len();
        let enough = |totals: &Vec<String>| totals.len() > first + 1;
        let totals = rig::wait_for(
            "the stand-in",
            || Ok(Some(renderer.stdout()).filter(enough)),
        )?;
        Ok((totals[first + 1].parse::<f64>()? - totals[first].parse::<f64>()?) / 1e9)
    };
    let mut costs = Vec::new();
    for _ in 0..7 {
        let (without, folder) = (lost_in_a_second()?, tempfile::tempdir()?);
        let file = folder.path().join("gaps");
        let mut recorder = rig::record(&file, renderer.pid(), &["--continuous"])?;
        thread::sleep(Duration::from_secs(1));
        let with = lost_in_a_second()?;
        let in_programs = programs(recorder.pid())?;
        recorder.stop()?;
        let (samples, per_second) = samples(&file)?;
        costs.push((with - without) / per_second - in_programs / samples);
    }
    costs.sort_by(f64::total_cmp);
    Ok(costs[costs.len() / 2])
}

/// How many samples a recording has, and how many came each second.
fn samples(recording: &Path) -> Result<(f64, f64)> {
    let (shell, sensor) = (shell()?, built("minerguard"));
    let table = cmd!(shell, "{sensor} export {recording}").read()?;
    let ends: Vec<f64> = table
        .lines()
        .filter_map(|row| row.split(',').nth(6)?.parse().ok())
        .collect();
    let [first, .., last] = ends[..] else {
        anyhow::bail!("the stand-in was not sampled")
    };
    let samples = (ends.len() * SAMPLES_PER_WINDOW) as f64;
    Ok((
        samples,
        (samples - SAMPLES_PER_WINDOW as f64) / (last - first),
    ))
}
