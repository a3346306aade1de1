//! Turns snapshots into decisions. Nothing here does I/O or reads a clock, which is why a replay
//! decides exactly as the live run did.

mod activity;
pub mod features;
mod schedule;
mod tab;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use self::features::Features;
pub use self::{
    schedule::{Pace, Schedule},
    tab::{State, Tab},
};
use crate::snapshot::{Pid, Snapshot};

/// Snapshots come every second while there are renderers, so a longer wait means that the sensor
/// was stopped.
const MAX_WITNESSED: Duration = Duration::from_secs(5);

/// The settings that decisions depend on. Recordings store them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    #[serde(with = "humantime_serde")]
    pub confirm_after: Duration,
    pub suspect_score: f32,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            confirm_after: Duration::from_secs(120),
            suspect_score: 0.8,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Suspect,
    Confirmed,
    Cleared,
    Ended,
}

/// A change that operators hear of, with the tab as it was just after.
#[derive(Clone, Debug)]
pub struct Event {
    pub action: Action,
    pub tab: Tab,
}

#[derive(Clone, Debug)]
pub struct Window {
    pub browser: String,
    /// `None` if the model could not score it.
    pub score: Option<f32>,
    pub stolen_cpu: Duration,
}

/// What one snapshot led to.
#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub events: Vec<Event>,
    pub windows: Vec<Window>,
}

impl Decision {
    fn note_change(&mut self, before: State, tab: &Tab) {
        let action = match (before, tab.state()) {
            (State::Quiet | State::Busy, State::Suspect) => Action::Suspect,
            (State::Suspect, State::Mining) => Action::Confirmed,
            (State::Suspect | State::Mining, State::Quiet | State::Busy) => Action::Cleared,
            _ => return,
        };
        self.events.push(Event {
            action,
            tab: tab.clone(),
        });
    }
}

pub struct Detector {
    pub policy: Policy,
    pub tabs: BTreeMap<Pid, Tab>,
    now: Duration,
}

impl Detector {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            tabs: BTreeMap::new(),
            now: Duration::ZERO,
        }
    }

    /// `model` gives the probability that a window is hashing.
    pub fn step(
        &mut self,
        snapshot: &Snapshot,
        model: impl Fn(&Features) -> Option<f32>,
    ) -> Decision {
        let mut decision = Decision::default();
        let elapsed = snapshot.at.saturating_sub(self.now);
        self.now = self.now.max(snapshot.at);

        let changed: BTreeMap<_, _> = snapshot.totals.iter().copied().collect();
        for (pid, tab) in &mut self.tabs {
            let before = tab.state();
            let totals = changed.get(pid).copied().unwrap_or(tab.activity.totals);
            tab.advance(elapsed, elapsed <= MAX_WITNESSED, totals, &self.policy);
            decision.note_change(before, tab);
        }
        for burst in &snapshot.bursts {
            let Some(tab) = self.tabs.get_mut(&burst.pid) else {
                continue;
            };
            let before = tab.state();
            if let Some(features) = Features::of(burst) {
                let score = model(&features);
                let stolen_cpu = score.map_or(Duration::ZERO, |score| {
                    tab.observe(&features, score, &self.policy)
                });
                let browser = tab.renderer.browser.clone();
                decision.windows.push(Window {
                    browser,
                    score,
                    stolen_cpu,
                });
            } else {
                tab.lapse();
            }
            decision.note_change(before, tab);
        }
        for tab in snapshot
            .ended
            .iter()
            .filter_map(|pid| self.tabs.remove(pid))
        {
            if tab.state() >= State::Suspect {
                decision.events.push(Event {
                    action: Action::Ended,
                    tab,
                });
            }
        }
        for renderer in &snapshot.found {
            self.tabs.insert(renderer.pid, Tab::new(renderer.clone()));
        }
        decision
    }
}
