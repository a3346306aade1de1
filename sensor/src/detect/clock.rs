//! Counts a renderer's hashing towards `confirm-after`. Only the time between two hashing windows
//! of a suspect is added, so honest work after a hash never counts.

use std::time::Duration;

/// A pause takes back a second for each second up to this, which outweighs any ordinary captcha or
/// login. Beyond it the clock falls more slowly, so that a miner cannot rest its way out.
const FULL_DECAY: Duration = Duration::from_secs(30);
const SLOW_DECAY: u32 = 4;
/// A renderer is confirmed only after hashing for this part of `confirm-after` itself.
const OWN_PART: u32 = 8;

/// Wall time and CPU time.
#[derive(Clone, Copy, Debug, Default)]
struct Times {
    wall: Duration,
    cpu: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct Clock {
    counted: Times,
    /// From an earlier renderer of the same miner.
    inherited: Duration,
    /// Since the latest hashing window.
    pending: Times,
    /// The part of `counted.cpu` that has been reported as stolen.
    reported_cpu: Duration,
}

/// What is left of `time` after a pause.
pub fn decayed(time: Duration, pause: Duration) -> Duration {
    time.saturating_sub(pause.min(FULL_DECAY) + pause.saturating_sub(FULL_DECAY) / SLOW_DECAY)
}

impl Clock {
    pub fn time(&self) -> Duration {
        self.counted.wall + self.inherited
    }

    pub fn own_time(&self) -> Duration {
        self.counted.wall
    }

    /// Only this renderer's.
    pub fn cpu(&self) -> Duration {
        self.counted.cpu
    }

    pub fn since_last_window(&self) -> Duration {
        self.pending.wall
    }

    /// How much more hashing would confirm it, from the latest hashing window on.
    pub fn missing(&self, confirm_after: Duration) -> Duration {
        let of_its_own = (confirm_after / OWN_PART).saturating_sub(self.counted.wall);
        confirm_after.saturating_sub(self.time()).max(of_its_own)
    }

    pub fn pass(&mut self, wall: Duration, cpu: Duration) {
        self.pending.wall += wall;
        self.pending.cpu = self.pending.cpu.saturating_add(cpu);
    }

    /// The time since the latest hashing window was hashing too.
    pub fn count(&mut self, confirm_after: Duration) {
        let pending = std::mem::take(&mut self.pending);
        self.counted.wall = (self.counted.wall + pending.wall).min(confirm_after);
        self.counted.cpu = self.counted.cpu.saturating_add(pending.cpu);
        self.inherit(self.inherited, confirm_after);
    }

    /// It was a pause instead. The CPU time of a confirmed miner stays on its account.
    pub fn discount(&mut self, is_mining: bool) {
        let left = decayed(self.time(), std::mem::take(&mut self.pending).wall);
        self.counted.wall = self.counted.wall.min(left);
        self.inherited = left - self.counted.wall;
        if left.is_zero() && !is_mining {
            *self = Self::default();
        }
    }

    pub fn fill(&mut self, confirm_after: Duration) {
        (self.counted.wall, self.inherited) = (confirm_after, Duration::ZERO);
    }

    pub fn inherit(&mut self, time: Duration, confirm_after: Duration) {
        let room = confirm_after.saturating_sub(self.counted.wall);
        self.inherited = self.inherited.max(time).min(room);
    }

    /// The CPU time counted since the last call.
    pub fn take_unreported_cpu(&mut self) -> Duration {
        self.counted.cpu - std::mem::replace(&mut self.reported_cpu, self.counted.cpu)
    }
}
