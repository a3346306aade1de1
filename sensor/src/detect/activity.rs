//! Tells a quiet renderer from a busy one, by its scheduler totals.

use std::time::Duration;

use super::history::History;
use crate::snapshot::{Renderer, Totals};

/// The share of a core from which a renderer is busy.
const BUSY_LOAD: f32 = 0.02;
/// The time constant of the averages. A single garbage collection stays under the line.
const SMOOTHING: Duration = Duration::from_secs(2);
/// How long a renderer stays busy after it stops, so that work in pulses is still sampled.
pub const HOLD: Duration = Duration::from_secs(10);
/// The past of a renderer that is this young when found says what it is doing now.
const YOUNG: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct Activity {
    pub totals: Totals,
    /// Cores in use, on average.
    pub load: f32,
    /// Wake-ups a second, on average.
    pub wakeup_rate: f32,
    pub history: History,
    busy_for: Duration,
}

impl Activity {
    pub fn new(renderer: &Renderer) -> Self {
        let mut activity = Self::default();
        if renderer.age <= YOUNG {
            activity.average(
                renderer.age,
                Totals {
                    run: renderer.earlier_run,
                    ..Totals::default()
                },
            );
        }
        activity
    }

    pub fn advance(&mut self, elapsed: Duration, totals: Totals) {
        let earlier = std::mem::replace(&mut self.totals, totals);
        self.average(elapsed, totals.since(earlier));
    }

    fn average(&mut self, elapsed: Duration, gained: Totals) {
        let seconds = elapsed.as_secs_f32().max(f32::EPSILON);
        let weight = -(-seconds / SMOOTHING.as_secs_f32()).exp_m1();
        let load = gained.run.as_secs_f32() / seconds;
        self.history.advance(elapsed, load);
        self.load += weight * (load - self.load);
        self.wakeup_rate += weight * (gained.wakeups as f32 / seconds - self.wakeup_rate);
        self.busy_for = if load.min(self.load) >= BUSY_LOAD {
            HOLD
        } else {
            self.busy_for.saturating_sub(elapsed)
        };
    }

    /// Whether its load would be shown as zero.
    pub fn has_settled(&self) -> bool {
        self.load < 0.0005
    }

    pub fn is_busy(&self) -> bool {
        !self.busy_for.is_zero()
    }
}
