//! Begins, measures and ends the action on one miner.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::Case;
use crate::{
    collect::pinned::Pinned,
    detect::{Action, Tab},
    respond::{
        Means, Response,
        gauge::{Gauge, Verdict},
        hold::{Hold, Method},
    },
    store::Moment,
};

const KILL_PATIENCE: Duration = Duration::from_secs(5);
/// The pause after a failure doubles from the first of these to the second.
pub const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);

pub enum Stage {
    Free,
    Held(Box<Restraint>),
    Killed(Instant),
}

pub struct Restraint {
    hold: Hold,
    gauge: Gauge,
    since: Instant,
    /// It has been measured to work, and reported.
    is_proven: bool,
}

impl Case {
    pub(super) fn pinned(&self) -> Result<Arc<Pinned>> {
        self.process.clone().map_err(anyhow::Error::msg)
    }

    pub(super) fn act(&mut self, tab: &mut Tab, means: &mut Means) -> Result<()> {
        let action = means.settings.action;
        if action == Response::None {
            return Ok(());
        }
        let limit = means.settings.actions_per_hour;
        ensure!(
            means.actions_this_hour() < limit as usize,
            "the limit of {limit} actions an hour is reached"
        );
        means.ledger.save();
        if action == Response::Kill {
            self.kill(tab, means)?;
        } else {
            let share = means.settings.throttle_share;
            let hold = means
                .holder
                .take(&*self.pinned()?, share, action == Response::Freeze)?;
            tab.hold();
            self.stage = Stage::Held(Box::new(Restraint {
                gauge: Gauge::new(if hold.is_frozen_solid() { 0.0 } else { share }),
                hold,
                since: Instant::now(),
                is_proven: false,
            }));
        }
        means.actions.push(Moment::now());
        Ok(())
    }

    pub(super) fn kill(&mut self, tab: &mut Tab, means: &mut Means) -> Result<()> {
        self.pinned()?.kill()?;
        // Under a quota it would take its time to die.
        let _ = self.free(tab, means);
        self.stage = Stage::Killed(Instant::now());
        Ok(())
    }

    /// Measures what an action does, and ends one that has failed or expired.
    pub(super) fn watch(&mut self, tab: &mut Tab, at: Duration, means: &mut Means) {
        // Its end is announced with the next snapshot.
        let Some(process) = self.pinned().ok().filter(|it| it.is_alive()) else {
            return;
        };
        let held = match &mut self.stage {
            Stage::Held(held) => held,
            Stage::Killed(since) if since.elapsed() > KILL_PATIENCE => {
                return self.fail(
                    tab,
                    Some(Method::Signal),
                    "it lives on after SIGKILL",
                    means,
                );
            }
            _ => return,
        };
        let method = held.hold.method;
        if !means.holder.has(&held.hold) {
            return self.release(
                tab,
                "it was released while the sensor did not respond",
                means,
            );
        }
        if !held.hold.is_intact(&process) {
            return self.fail(tab, Some(method), "another program undid it", means);
        }
        if held.since.elapsed() >= means.settings.action_expires {
            self.pause = FIRST_PAUSE;
            return self.release(tab, "the action expired", means);
        }
        let verdict = match method {
            // It promises no figure, and has just been found in force.
            Method::IdleScheduling => Verdict::Holds,
            _ => held.gauge.read(at, tab.activity.totals.run),
        };
        match verdict {
            Verdict::Holds if !std::mem::replace(&mut held.is_proven, true) => {
                let action = if held.hold.is_frozen_solid() {
                    Action::Frozen
                } else {
                    Action::Throttled
                };
                self.tell(tab, action, Some(method), None, means);
            }
            Verdict::Fails(load) => {
                let reason = format!("it still uses {:.1}% of a core", load * 100.0);
                self.fail(tab, Some(method), &reason, means);
            }
            _ => {}
        }
    }

    /// Ends a hold, if there is one, and says how that went.
    pub(super) fn free(
        &mut self,
        tab: &mut Tab,
        means: &mut Means,
    ) -> Option<(Method, Result<()>)> {
        let Stage::Held(held) = std::mem::replace(&mut self.stage, Stage::Free) else {
            return None;
        };
        tab.release();
        Some((held.hold.method, means.holder.end(held.hold)))
    }

    pub fn release(&mut self, tab: &mut Tab, reason: &str, means: &mut Means) {
        if !self.is_held() {
            return;
        }
        match self.free(tab, means) {
            Some((method, Err(error))) => {
                self.fail(tab, Some(method), &format!("{error:#}"), means)
            }
            freed => self.tell(
                tab,
                Action::Released,
                freed.map(|it| it.0),
                Some(reason),
                means,
            ),
        }
    }

    /// Keeps it from being acted on for `time`.
    pub fn spare(&mut self, time: Duration) {
        self.acts_from = Instant::now() + time;
    }

    pub(super) fn fail(
        &mut self,
        tab: &mut Tab,
        method: Option<Method>,
        reason: &str,
        means: &mut Means,
    ) {
        if let Some((_, Err(error))) = self.free(tab, means) {
            tracing::warn!("{error:#}");
        }
        self.spare(self.pause);
        self.pause = (self.pause * 2).min(LONGEST_PAUSE);
        self.tell(tab, Action::ActionFailed, method, Some(reason), means);
    }

    pub fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held(_))
    }

    /// `throttled` or `frozen`, while it is.
    pub fn restraint(&self) -> Option<Action> {
        match &self.stage {
            Stage::Held(held) if held.hold.is_frozen_solid() => Some(Action::Frozen),
            Stage::Held(_) => Some(Action::Throttled),
            _ => None,
        }
    }
}
