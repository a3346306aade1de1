//! Reads all that a tool costs: in its processes, in the kernel, and in the threads that it samples.

use std::{
    collections::BTreeMap,
    env,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use procfs::process::Process;

use super::median;
use crate::rig::{self, Running, held, privileged, stand_in};

/// `BPF_PROG_TYPE_PERF_EVENT`
const SAMPLER: u64 = 7;
const MIB: f64 = (1 << 20) as f64;

/// Times are in percent of a core, and memory in MiB.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub processes: f64,
    pub programs: f64,
    pub interrupts: f64,
    /// A second.
    pub samples: f64,
    pub wakeups: f64,
    pub pss: f64,
    /// What its processes have written, and its maps and rings.
    pub private: f64,
}

impl Cost {
    pub fn cpu(&self) -> f64 {
        self.processes + self.programs + self.interrupts
    }
}

pub struct Meter {
    /// While it lives, the kernel times BPF programs.
    _timing: Running,
    /// The seconds that a sample's interrupt takes, beyond the program that runs in it.
    pub interrupt: f64,
}

impl Meter {
    pub fn new() -> Result<Self> {
        let mut timing = Running::start(privileged(env::current_exe()?).arg("time-bpf"))?;
        timing.wait_for_log("timing")?;
        Ok(Self {
            _timing: timing,
            interrupt: interrupt_cost()?,
        })
    }

    /// The first of `pids` holds the BPF objects.
    pub fn measure(&self, pids: &[u32], time: Duration) -> Result<Cost> {
        // Reading the kernel's part starts threads, which the sensor wakes for.
        let (earlier, kernel_since) = (Kernel::of(pids[0])?, Instant::now());
        sleep(Duration::from_secs(1));
        let (before, since) = (threads(pids)?, Instant::now());
        sleep(time);
        let (after, seconds) = (threads(pids)?, since.elapsed().as_secs_f64());
        let (later, kernel_seconds) = (Kernel::of(pids[0])?, kernel_since.elapsed().as_secs_f64());
        let samples = (later.samples - earlier.samples) / kernel_seconds;
        let rollup = |pid| read_privileged(&format!("/proc/{pid}/smaps_rollup"));
        let rollups: Vec<_> = pids.iter().map(rollup).collect::<Result<_>>()?;
        let memory =
            |name| rollups.iter().filter_map(|it| field(it, name)).sum::<u64>() as f64 / 1024.0;
        Ok(Cost {
            processes: (after.0 - before.0) / seconds * 100.0,
            programs: (later.seconds - earlier.seconds) / kernel_seconds * 100.0,
            interrupts: samples * self.interrupt * 100.0,
            samples,
            wakeups: (after.1 - before.1) / seconds,
            pss: memory("Pss:"),
            private: memory("Anonymous:") + later.bytes / MIB,
        })
    }
}

/// The user and system seconds of all threads, and how often they have gone to sleep.
fn threads(pids: &[u32]) -> Result<(f64, f64)> {
    let (mut time, mut sleeps) = (Duration::ZERO, 0);
    for &pid in pids {
        time += held::thread_times(pid)?.sum::<Result<Duration>>()?;
        for thread in Process::new(pid.cast_signed())?.tasks()? {
            sleeps += thread?
                .status()?
                .voluntary_ctxt_switches
                .context("no switches")?;
        }
    }
    Ok((time.as_secs_f64(), sleeps as f64))
}

/// Files that only root may read, since the sensor's processes hold or have held privileges.
fn read_privileged(files: &str) -> Result<String> {
    let output = privileged("sh")
        .args(["-c", &format!("cat {files}")])
        .output()?;
    ensure!(!output.stdout.is_empty(), "cannot read {files}: {output:?}");
    Ok(String::from_utf8(output.stdout)?)
}

fn field(text: &str, name: &str) -> Option<u64> {
    let value = |line: &str| {
        line.strip_prefix(name)?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    text.lines().find_map(value)
}

/// The totals of a process's BPF programs and maps.
struct Kernel {
    seconds: f64,
    samples: f64,
    bytes: f64,
}

impl Kernel {
    fn of(pid: u32) -> Result<Self> {
        let descriptors = read_privileged(&format!("/proc/{pid}/fdinfo/*"))?;
        // An object can be open more than once, and a link names its program too.
        let objects: BTreeMap<_, _> = (descriptors.split("pos:"))
            .filter(|info| info.contains("memlock:"))
            .map(|info| ((field(info, "prog_id:"), field(info, "map_id:")), info))
            .collect();
        let total = |name, kind: Option<u64>| {
            let wanted = |info: &&&str| kind.is_none() || field(info, "prog_type:") == kind;
            objects
                .values()
                .filter(wanted)
                .filter_map(|info| field(info, name))
                .sum::<u64>() as f64
        };
        Ok(Self {
            seconds: total("run_time_ns:", None) / 1e9,
            samples: total("run_cnt:", Some(SAMPLER)),
            bytes: total("memlock:", None),
        })
    }
}

/// A thread that watches the clock adds up its gaps, with sampling and without.
fn interrupt_cost() -> Result<f64> {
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
        let mut recorder = rig::record(
            &folder.path().join("gaps"),
            renderer.pid(),
            &["--continuous"],
        )?;
        sleep(Duration::from_secs(1));
        let (before, since) = (Kernel::of(recorder.pid())?, Instant::now());
        let with = lost_in_a_second()?;
        let (after, seconds) = (Kernel::of(recorder.pid())?, since.elapsed().as_secs_f64());
        recorder.stop()?;
        let samples = after.samples - before.samples;
        costs.push(((with - without) * seconds - (after.seconds - before.seconds)) / samples);
    }
    Ok(median(costs))
}
