//! Thins a continuous recording down to the bursts that the live schedule would have taken. A
//! window stands in for a glance.

use std::{collections::BTreeMap, time::Duration};

use super::{Detector, Pace, Schedule};
use crate::snapshot::{Pid, Snapshot};

/// A burst's span is read a moment after its snapshot's time, so its start is known only this well.
const SLACK: Duration = Duration::from_millis(50);

pub struct Rationing {
    schedule: Schedule,
    /// Since when the schedule has wanted each renderer sampled.
    armed: BTreeMap<Pid, Duration>,
}

impl Rationing {
    pub fn new(seed: u64) -> Self {
        Self {
            schedule: Schedule::new(Pace::Rationed, seed),
            armed: BTreeMap::new(),
        }
    }

    /// Drops the bursts that began before the schedule asked for one.
    pub fn thin(&mut self, snapshot: &mut Snapshot) {
        let now = snapshot.at;
        snapshot.bursts.retain(|burst| {
            let began = now.saturating_sub(burst.span) + SLACK;
            let is_wanted = self.armed.get(&burst.pid).is_some_and(|&at| at <= began);
            is_wanted && self.armed.remove(&burst.pid).is_some()
        });
    }

    /// `detector` must have seen the thinned `snapshot`.
    pub fn plan(&mut self, snapshot: &Snapshot, detector: &Detector) {
        let wanted = self.schedule.plan(snapshot, detector);
        self.armed.retain(|pid, _| wanted.contains_key(pid));
        for pid in wanted.into_keys() {
            self.armed.entry(pid).or_insert(snapshot.at);
        }
    }
}
