//! Judges a hold by the CPU time that the scheduler's probe counts, which owes nothing to cgroups.

use std::time::Duration;

const SPELL: Duration = Duration::from_millis(1500);
/// One pulse that ran long is paid for in the next spells, so it takes several to fail.
const STRIKES: u32 = 3;
/// In cores. A spell may catch one pulse more than its part.
const SLACK: f32 = 0.005;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Pending,
    Holds,
    /// With the cores that it used.
    Fails(f32),
}

pub struct Gauge {
    most: f32,
    /// The time and the renderer's CPU time when the spell began.
    since: Option<(Duration, Duration)>,
    strikes: u32,
}

impl Gauge {
    pub fn new(share: f32) -> Self {
        Self {
            most: share * 1.5 + SLACK,
            since: None,
            strikes: 0,
        }
    }

    pub fn read(&mut self, now: Duration, run: Duration) -> Verdict {
        let (began, before) = *self.since.get_or_insert((now, run));
        if now < began + SPELL {
            return Verdict::Pending;
        }
        self.since = Some((now, run));
        let load = run.saturating_sub(before).div_duration_f32(now - began);
        self.strikes = if load <= self.most {
            0
        } else {
            self.strikes + 1
        };
        match self.strikes {
            0 => Verdict::Holds,
            STRIKES.. => Verdict::Fails(load),
            _ => Verdict::Pending,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    fn verdicts<const N: usize>(run_ms: [u64; N]) -> [Verdict; N] {
        let (mut gauge, mut now) = (Gauge::new(0.01), Duration::ZERO);
        run_ms.map(|run| {
            now += Duration::from_secs(2);
            gauge.read(now, Duration::from_millis(run))
        })
    }

    #[test]
    fn one_long_pulse_is_no_failure_and_a_miner_that_runs_on_is() {
        assert_eq!(
            verdicts([0, 20, 120, 120]),
            [Pending, Holds, Pending, Holds]
        );
        assert_eq!(
            verdicts([0, 1000, 2000, 3000]),
            [Pending, Pending, Pending, Fails(0.5)]
        );
    }
}
