//! Tells hashing that is fed by a file or a download from hashing that feeds itself.
//!
//! The instructions are the same. But data reaches a renderer in long copies, each announced by a
//! wake-up, and a miner needs only a few bytes of work a minute.

use crate::snapshot::Burst;

/// The part of the evidence that outlasts a window.
const MEMORY: f32 = 0.95;
/// So that one large download does not cover for the hashing that follows it.
const MOST_COPY_SHARE: f32 = 0.01;
const FED_COPY_SHARE: f32 = 0.0015;
const FED_WAKEUPS_PER_CPU_SECOND: f32 = 100.0;

/// Sums over the latest hashing windows.
#[derive(Clone, Debug, Default)]
pub struct Input {
    samples: f32,
    copies: f32,
    wakeups: f32,
    cpu_seconds: f32,
}

impl Input {
    pub fn add(&mut self, burst: &Burst) {
        let samples = burst.profile.samples as f32;
        let copies = (burst.profile.long_copies as f32).min(samples * MOST_COPY_SHARE);
        for (sum, more) in [
            (&mut self.samples, samples),
            (&mut self.copies, copies),
            (&mut self.wakeups, burst.totals.wakeups as f32),
            (&mut self.cpu_seconds, burst.totals.run.as_secs_f32()),
        ] {
            *sum = *sum * MEMORY + more;
        }
    }

    pub fn drives_hashing(&self) -> bool {
        self.copies > self.samples * FED_COPY_SHARE
            && self.wakeups > self.cpu_seconds * FED_WAKEUPS_PER_CPU_SECOND
    }
}
