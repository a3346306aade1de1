//! One confirmed miner, from its confirmation until it is cleared or ends.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{
    Choice, Means, Notice, Question, Response,
    gauge::{Gauge, Verdict},
    hold::{Hold, Method},
    permits::Permits,
};
use crate::{
    collect::{
        enquiry::Enquiry,
        identity::Identity,
        pinned::{Pinned, ProcessId},
    },
    detect::{Action, Event, State, Tab, features::rounded},
    site::Site,
    snapshot::Burst,
    store::{Incident, Moment, Standing, Step},
};

/// After this, a renderer that has not given its site counts as having none.
const SITE_PATIENCE: Duration = Duration::from_secs(5);
const KILL_PATIENCE: Duration = Duration::from_secs(5);
/// The pause after a failure doubles from the first of these to the second.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(600);
/// How stale a stored incident's CPU time may be.
const SAVE_EVERY: Duration = Duration::from_secs(60);
const MAX_ORIGINS: usize = 32;
const MAX_STEPS: usize = 100;

enum Stage {
    Free,
    Held(Box<Restraint>),
    Killed(Instant),
}

struct Restraint {
    hold: Hold,
    gauge: Gauge,
    since: Instant,
    /// It has been measured to work, and reported.
    is_proven: bool,
}

pub struct Case {
    pub incident: Incident,
    process: Result<Arc<Pinned>, String>,
    identity: Identity,
    enquiry: Enquiry,
    /// As it was when it last hashed.
    site: Option<Site>,
    /// Until they are handed to the store.
    windows: Vec<Burst>,
    stage: Stage,
    opened: Instant,
    saved: Instant,
    acts_from: Instant,
    pause: Duration,
    is_answered: bool,
}

impl Case {
    pub fn open(tab: &Tab, id: &ProcessId, windows: Vec<Burst>, model_version: &str) -> Self {
        let process = Pinned::open(id).and_then(|it| it.context("it has ended"));
        let renderer = &tab.renderer;
        let identity = Identity::read(process.as_ref().ok().map(|it| &it.folder), renderer.uid);
        let now = Instant::now();
        Self {
            incident: Incident {
                id: format!("mg-{:012x}", rand::random::<u64>() >> 16),
                confirmed_at: Moment::now(),
                process: id.key(),
                pid: renderer.pid,
                uid: renderer.uid,
                user: identity.user.clone(),
                browser: renderer.browser.clone(),
                unit: identity.unit.clone(),
                container: identity.container.clone(),
                score: tab.score().map(rounded),
                model_version: model_version.into(),
                evidence: tab.evidence(),
                ..Incident::default()
            },
            site: process.is_err().then(Site::default),
            process: process.map(Arc::new).map_err(|error| format!("{error:#}")),
            identity,
            enquiry: Enquiry::default(),
            windows,
            stage: Stage::Free,
            opened: now,
            saved: now,
            acts_from: now,
            pause: FIRST_PAUSE,
            is_answered: false,
        }
    }

    /// `has_hashed` says that the snapshot taken `at` has a hashing window of `tab`. Only then is
    /// its site read or an action begun, so that neither hits the page that came after a miner.
    pub fn review(&mut self, tab: &mut Tab, at: Duration, has_hashed: bool, means: &mut Means) {
        if has_hashed || self.site.is_none() && self.opened.elapsed() < SITE_PATIENCE {
            self.enquire();
        }
        if self.site.is_none() && self.opened.elapsed() < SITE_PATIENCE {
            return;
        }
        self.judge(tab, means);
        self.watch(tab, at, means);
        let is_due = matches!(self.stage, Stage::Free) && Instant::now() >= self.acts_from;
        if has_hashed
            && is_due
            && tab.state() == State::Mining
            && self.exemption(means).is_none()
            && let Err(error) = self.act(tab, means)
        {
            self.fail(tab, None, &format!("{error:#}"), means);
        }
        if self.saved.elapsed() >= SAVE_EVERY {
            self.note(tab, means);
        }
    }

    fn enquire(&mut self) {
        if let Ok(process) = &self.process
            && let Some(site) = self.enquiry.site(process)
        {
            if self.incident.origins.len() < MAX_ORIGINS {
                self.incident.origins.extend(site.origins.iter().cloned());
            }
            self.site = Some(site);
        }
    }

    /// Reports it as `confirmed` or `allowed`, at first and whenever that changes.
    fn judge(&mut self, tab: &mut Tab, means: &mut Means) {
        let site = self.site.clone().unwrap_or_default();
        let permit = means
            .permits
            .reason(&self.incident, &site, means.settings.honours_consent());
        let was_allowed = std::mem::replace(&mut tab.is_allowed, permit.is_some());
        if was_allowed == tab.is_allowed && !self.incident.actions.is_empty() {
            return;
        }
        if let Some(reason) = permit {
            self.incident.state = Standing::Allowed;
            self.tell(tab, Action::Allowed, None, permit, means);
            self.release(tab, reason, means);
        } else {
            (self.incident.state, self.is_answered) = (Standing::Mining, false);
            self.tell(tab, Action::Confirmed, None, self.exemption(means), means);
        }
    }

    fn exemption(&self, Means { settings, .. }: &Means) -> Option<&'static str> {
        let is_internal =
            self.identity.is_internal || self.site.as_ref().is_some_and(|it| it.is_internal);
        if settings.action == Response::None {
            None
        } else if self.identity.is_app {
            (!settings.act_on_apps).then_some("an app is not acted on without act-on-apps")
        } else {
            (is_internal && !settings.act_on_browser_pages).then_some(
                "a browser's own page or extension is not acted on without act-on-browser-pages",
            )
        }
    }

    fn pinned(&self) -> Result<Arc<Pinned>> {
        self.process.clone().map_err(anyhow::Error::msg)
    }

    fn act(&mut self, tab: &mut Tab, means: &mut Means) -> Result<()> {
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

    fn kill(&mut self, tab: &mut Tab, means: &mut Means) -> Result<()> {
        self.pinned()?.kill()?;
        // Under a quota it would take its time to die.
        let _ = self.free(tab, means);
        self.stage = Stage::Killed(Instant::now());
        Ok(())
    }

    /// Measures what an action does, and ends one that has failed or expired.
    fn watch(&mut self, tab: &mut Tab, at: Duration, means: &mut Means) {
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
    fn free(&mut self, tab: &mut Tab, means: &mut Means) -> Option<(Method, Result<()>)> {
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

    fn fail(&mut self, tab: &mut Tab, method: Option<Method>, reason: &str, means: &mut Means) {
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

    pub fn question(&self, Means { settings, .. }: &Means) -> Option<Question> {
        let choices = [Choice::Allow, Choice::KeepSlow, Choice::Close];
        (settings.action == Response::Ask && self.is_held() && !self.is_answered).then(|| {
            Question {
                incident: self.incident.id.clone(),
                uid: self.incident.uid,
                browser: self.incident.browser.clone(),
                origins: self.site.clone().unwrap_or_default().origins,
                choices: choices[usize::from(!settings.consent)..].into(),
            }
        })
    }

    pub fn answer(&mut self, tab: &mut Tab, choice: Choice, means: &mut Means) {
        self.is_answered = true;
        match choice {
            Choice::Allow => {
                let site = self.site.clone().unwrap_or_default();
                for consent in
                    Permits::consents_for(&self.incident, &site, means.settings.consent_expires)
                {
                    means.put_consent(consent);
                }
                self.judge(tab, means);
            }
            Choice::KeepSlow => {}
            Choice::Close => {
                if let Err(error) = self.kill(tab, means) {
                    self.fail(tab, Some(Method::Signal), &format!("{error:#}"), means);
                }
            }
        }
    }

    /// `end` is the detector's last word on it. Without one, the sensor is stopping.
    pub fn close(mut self, tab: &mut Tab, end: Option<Action>, means: &mut Means) {
        if self.incident.actions.is_empty() {
            self.judge(tab, means);
        }
        if matches!(self.stage, Stage::Killed(_))
            && !self
                .pinned()
                .is_ok_and(|it| it.is_alive() && end != Some(Action::Ended))
        {
            let reason = self.is_answered.then_some("the user chose to close it");
            self.tell(tab, Action::Killed, Some(Method::Signal), reason, means);
        }
        let Some(action) = end else {
            self.release(tab, "the sensor is stopping", means);
            self.incident.state = Standing::Interrupted;
            return self.note(tab, means);
        };
        if let Some((_, Err(error))) = self.free(tab, means) {
            tracing::warn!("{error:#}");
        }
        self.incident.state = if action == Action::Ended {
            Standing::Ended
        } else {
            Standing::Cleared
        };
        self.tell(tab, action, None, None, means);
    }

    fn tell(
        &mut self,
        tab: &Tab,
        action: Action,
        method: Option<Method>,
        reason: Option<&str>,
        means: &mut Means,
    ) {
        if self.incident.actions.len() == MAX_STEPS {
            self.incident.actions.remove(1);
        }
        let at = Moment::now();
        self.incident.actions.push(Step {
            at,
            action: <&str>::from(action).into(),
            method: method.map(|it| <&str>::from(it).into()),
            reason: reason.map(String::from),
        });
        self.note(tab, means);
        means.notices.push(Notice {
            at,
            event: Event {
                action,
                tab: tab.clone(),
            },
            incident: Some(self.incident.clone()),
        });
    }

    fn note(&mut self, tab: &Tab, means: &mut Means) {
        self.incident.last_seen = Moment::now();
        self.incident.cpu_seconds = rounded(tab.hashing_cpu().as_secs_f32());
        self.saved = Instant::now();
        means
            .ledger
            .note(&self.incident, std::mem::take(&mut self.windows));
    }
}
