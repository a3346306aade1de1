//! Turns snapshots into decisions. Nothing here does I/O or reads a clock, which is why a replay
//! decides exactly as the live run did.

mod activity;
mod clock;
pub mod features;
mod history;
mod input;
mod rationing;
mod schedule;
mod succession;
mod tab;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use self::{features::Features, succession::Succession};
pub use self::{
    rationing::Rationing,
    schedule::{Pace, Schedule},
    tab::{Basis, State, Tab},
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
            suspect_score: 0.9,
        }
    }
}

/// The detector tells of the first four, and the responder of the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Suspect,
    Confirmed,
    Cleared,
    Ended,
    Allowed,
    Throttled,
    Frozen,
    Killed,
    Released,
    ActionFailed,
}

/// A change that operators hear of, with the tab as it was just after.
#[derive(Clone, Debug)]
pub struct Event {
    pub action: Action,
    pub tab: Tab,
}

#[derive(Clone, Debug)]
pub struct Window {
    pub pid: Pid,
    pub browser: String,
    pub features: Features,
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

impl Event {
    fn of_change(before: State, tab: &Tab) -> Option<Self> {
        let action = match (before, tab.state()) {
            (State::Quiet | State::Busy, State::Suspect) => Action::Suspect,
            (State::Suspect, State::Mining) => Action::Confirmed,
            (State::Suspect | State::Allowed | State::Mining, State::Quiet | State::Busy) => {
                Action::Cleared
            }
            _ => return None,
        };
        let tab = tab.clone();
        Some(Self { action, tab })
    }
}

pub struct Detector {
    pub policy: Policy,
    pub tabs: BTreeMap<Pid, Tab>,
    succession: Succession,
    now: Duration,
}

impl Detector {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            tabs: BTreeMap::new(),
            succession: Succession::default(),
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
        let (policy, now) = (&self.policy, self.now);
        let mut change = |tab: &mut Tab, how: &mut dyn FnMut(&mut Tab)| {
            let (before, was_suspect) = (tab.state(), tab.is_suspect());
            how(tab);
            match tab.suspect_for() {
                Some(time) => self.succession.inherit(tab, time, now, policy),
                None if was_suspect => self.succession.bequeath(tab, now),
                None => {}
            }
            decision.events.extend(Event::of_change(before, tab));
        };
        for (pid, tab) in &mut self.tabs {
            let totals = changed.get(pid).copied().unwrap_or(tab.activity.totals);
            change(tab, &mut |tab| {
                tab.advance(elapsed, elapsed <= MAX_WITNESSED, totals, policy);
            });
        }
        for burst in &snapshot.bursts {
            let Some(tab) = (self.tabs.get_mut(&burst.pid)).filter(|tab| !tab.is_held()) else {
                continue;
            };
            change(tab, &mut |tab| {
                let Some(features) = Features::of(burst, &tab.activity.history) else {
                    return tab.lapse();
                };
                let score = model(&features);
                let stolen_cpu = score.map(|score| tab.observe(burst, &features, score, policy));
                decision.windows.push(Window {
                    pid: burst.pid,
                    browser: tab.renderer.browser.clone(),
                    features,
                    score,
                    stolen_cpu: stolen_cpu.unwrap_or_default(),
                });
            });
        }
        for tab in snapshot
            .ended
            .iter()
            .filter_map(|pid| self.tabs.remove(pid))
        {
            if tab.is_suspect() {
                self.succession.bequeath(&tab, now);
            }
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
