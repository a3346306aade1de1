//! Proves each source on the sensor's own process before anything relies on it.

use std::{
    hint::spin_loop,
    thread,
    time::{Duration, Instant},
};

use super::{Collector, host::Fault, scheduler::totals};
use crate::snapshot::Length;

/// Far longer than it takes, unless the machine is all but stalled.
const PATIENCE: Duration = Duration::from_secs(5);
const SAMPLES: u64 = 3;

fn silent(what: &str) -> Fault {
    Fault::new(
        format!("the probes loaded, but {what}"),
        "Check for a sandbox or security module that intercepts BPF or perf events.",
    )
}

impl Collector {
    pub(super) fn test_discovery(&mut self) -> Result<(), Fault> {
        thread::Builder::new()
            .spawn(|| {})
            .map(|thread| drop(thread.join()))
            .map_err(|error| {
                Fault::new(
                    format!("cannot start a thread: {error}"),
                    "Raise the task limit.",
                )
            })?;
        let announced = self
            .discovery
            .candidates(false)?
            .contains(&std::process::id());
        if announced || self.tallies[0].lost_candidates.get() > 0 {
            Ok(())
        } else {
            Err(silent("a new thread went unnoticed"))
        }
    }

    /// Spins until samples arrive. Returns the results for the scheduler and for the sampler.
    pub(super) fn test_measuring(&mut self) -> Result<[Option<Fault>; 2], Fault> {
        let pid = std::process::id();
        self.scheduler.watch(&mut self.probes, pid)?;
        let mut faults = [None, None];
        if let Some(slot) = self.scheduler.slot(pid) {
            let armed = self.sampler.arm(pid, slot, Length::Window);
            let started = Instant::now();
            while armed.is_ok() && slot.user_samples.get() < SAMPLES && started.elapsed() < PATIENCE
            {
                (0..1000).for_each(|_| spin_loop());
            }
            // Sleeping makes a switch, which charges the time spent so far.
            thread::sleep(Duration::from_millis(1));
            let has_code = |ops: [u32; _]| ops.iter().any(|&count| count > 0);
            let sampled = self
                .sampler
                .disarm(pid, slot)
                .is_some_and(|burst| has_code(burst.profile.code.ops));
            faults = [
                totals(slot)
                    .run
                    .is_zero()
                    .then(|| silent("no run time was counted")),
                armed
                    .err()
                    .or_else(|| (!sampled).then(|| silent("no sample with code arrived"))),
            ];
        }
        self.scheduler.forget(pid);
        Ok(faults)
    }
}
