//! Describes what a tab is to run, where, and how hard.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::bundles::dist;
use crate::catalogue;
use crate::protocol::{Plan, Pulse, Role};

/// Where a workload runs, other than in the page's own workers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Host {
    Page,
    Frame,
    ServiceWorker,
}

#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Page {
    pub(crate) host: Host,
    companion: Option<Box<Page>>,
    plan: Plan,
}

/// A page that is known to be runnable.
#[derive(Default)]
pub(crate) struct Plans {
    /// `None` for an idle page.
    pub subject: Option<Plan>,
    pub companion: Option<Plan>,
    /// It draws, which a browser does not let a hidden tab do.
    pub needs_window: bool,
}

impl Page {
    /// A light page that does nothing.
    pub fn idle() -> Self {
        Self::new("")
    }

    /// The named workload, flat out on one thread.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            host: Host::Page,
            companion: None,
            plan: Plan {
                workload: name.into(),
                role: Role::Subject,
                share: 1.0,
                workers: 1,
                main_thread: false,
                jittered: false,
                lifetime_ms: None,
                pulse: None,
                replaces: false,
                report_ms: 10_000,
            },
        }
    }

    /// Holds each working thread to this share of a core, by resting about every 150 ms. The share
    /// is of wall time, so a busy machine lowers it.
    pub fn share(mut self, share: f64) -> Self {
        self.plan.share = share;
        self
    }

    /// Makes each slice of work and each rest a random length, with the same mean share.
    pub fn jittered(mut self) -> Self {
        self.plan.jittered = true;
        self
    }

    /// Works at its share for `work`, does nothing for `rest`, and repeats.
    pub fn pulsed(mut self, work: Duration, rest: Duration) -> Self {
        self.plan.pulse = Some(Pulse {
            work_ms: work.as_millis(),
            rest_ms: rest.as_millis(),
        });
        self
    }

    /// Runs this many copies, each in its own worker. It has no effect on the main thread.
    pub fn workers(mut self, workers: usize) -> Self {
        self.plan.workers = workers;
        self
    }

    /// Replaces each worker by a new one after about a second.
    pub fn short_lived(mut self) -> Self {
        self.plan.lifetime_ms = Some(1000);
        self
    }

    /// Runs on the page's main thread instead of in workers.
    pub fn main_thread(mut self) -> Self {
        self.plan.main_thread = true;
        self
    }

    /// Runs on the one thread of a service worker, which loads its code when the tab opens.
    pub fn service_worker(mut self) -> Self {
        self.host = Host::ServiceWorker;
        self
    }

    /// Runs in a frame from another site.
    pub fn frame(mut self) -> Self {
        self.host = Host::Frame;
        self
    }

    /// Runs another workload in the same process, with its own threads and share. To have it
    /// start first, call [`Tab::start_companion`](crate::Tab::start_companion).
    pub fn beside(mut self, companion: Self) -> Self {
        self.companion = Some(companion.into());
        self
    }

    /// Like [`Self::beside`], but this page's first step ends the companion.
    pub fn replacing(mut self, companion: Self) -> Self {
        self.plan.replaces = true;
        self.beside(companion)
    }

    /// Reports steps this often, instead of every 10 s. Each report is a request by the page.
    pub fn report_every(mut self, interval: Duration) -> Self {
        self.plan.report_ms = interval.as_millis();
        self
    }

    pub(crate) fn plans(&self) -> Result<Plans> {
        let mut plan = self.plan.clone();
        let (name, share) = (&self.plan.workload, plan.share);
        if name.is_empty() {
            return Ok(Plans::default());
        }
        ensure!(
            share > 0.0 && share <= 1.0,
            "a share must be above 0 and at most 1, not {share}"
        );
        ensure!(plan.workers > 0, "{name} needs at least one worker");
        let workload = catalogue()?
            .into_iter()
            .find(|workload| workload.name == *name)
            .with_context(|| format!("there is no workload named {name}"))?;
        ensure!(
            dist().join(format!("workloads/{name}.js")).exists(),
            "{name} is not built: run `npm run build -- {name}` in lab"
        );
        plan.main_thread |= workload.main_thread;
        ensure!(
            plan.lifetime_ms.is_none() || !(plan.main_thread || plan.pulse.is_some()),
            "{name} cannot be short-lived on the main thread or in pulses"
        );
        let has_threads = plan.main_thread || plan.workers > 1 || plan.lifetime_ms.is_some();
        ensure!(
            self.host != Host::ServiceWorker || !(has_threads || self.companion.is_some()),
            "a service worker has one thread and no DOM, so {name} cannot run there in this way"
        );
        let companion = self.companion.as_deref().map(Self::plans).transpose()?;
        let companion = companion.unwrap_or_default();
        Ok(Plans {
            subject: Some(plan),
            companion: companion.subject.map(|plan| Plan {
                role: Role::Companion,
                ..plan
            }),
            needs_window: workload.main_thread || companion.needs_window,
        })
    }
}
