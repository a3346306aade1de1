//! How much of the CPU a process has had, and how much more it wanted.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs::process::Process;

/// Totals at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    at: Instant,
    ran: Duration,
    /// For a core, by the threads that are still alive.
    waited: Duration,
}

impl Usage {
    pub(crate) fn of(pid: u32) -> Result<Self> {
        let read = || -> Result<Self> {
            let process = Process::new(pid.cast_signed())?;
            let stat = process.stat()?;
            let threads = process.tasks()?.flat_map(|task| task?.schedstat());
            Ok(Self {
                at: Instant::now(),
                ran: Duration::from_secs(stat.utime + stat.stime)
                    / u32::try_from(procfs::ticks_per_second())?,
                waited: Duration::from_nanos(threads.map(|thread| thread.run_delay).sum()),
            })
        };
        read().with_context(|| format!("reading the CPU time of renderer {pid}"))
    }

    /// The share of a core that it ran for.
    pub fn share_since(&self, earlier: &Self) -> f64 {
        (self.ran.saturating_sub(earlier.ran)).div_duration_f64(self.at - earlier.at)
    }

    /// The share of a core that it waited for.
    pub fn wait_since(&self, earlier: &Self) -> f64 {
        (self.waited.saturating_sub(earlier.waited)).div_duration_f64(self.at - earlier.at)
    }
}
