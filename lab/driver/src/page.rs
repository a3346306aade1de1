//! Describes what a tab is to run, and how hard.

use anyhow::{Context, Result, ensure};

use crate::bundles::dist;
use crate::catalogue;
use crate::protocol::Plan;

#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Page {
    workload: Option<String>,
    share: f64,
    workers: usize,
    main_thread: bool,
}

impl Page {
    /// A light page that does nothing.
    pub fn idle() -> Self {
        Self {
            workload: None,
            share: 1.0,
            workers: 1,
            main_thread: false,
        }
    }

    /// The named workload, flat out on one thread.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            workload: Some(name.into()),
            ..Self::idle()
        }
    }

    /// Holds each working thread to this share of a core, by resting about every 150 ms.
    pub fn share(self, share: f64) -> Self {
        Self { share, ..self }
    }

    /// Runs this many copies, each in its own worker. It has no effect on the main thread.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers, ..self }
    }

    /// Runs on the page's main thread instead of in workers.
    pub fn main_thread(self) -> Self {
        Self {
            main_thread: true,
            ..self
        }
    }

    /// `None` for an idle page.
    pub(crate) fn plan(&self) -> Result<Option<Plan>> {
        let Some(name) = &self.workload else {
            return Ok(None);
        };
        let Self { share, workers, .. } = *self;
        ensure!(
            share > 0.0 && share <= 1.0,
            "a share must be above 0 and at most 1, not {share}"
        );
        ensure!(workers > 0, "{name} needs at least one worker");
        let workload = catalogue()?
            .into_iter()
            .find(|workload| workload.name == *name)
            .with_context(|| format!("there is no workload named {name}"))?;
        ensure!(
            dist().join(format!("workloads/{name}.js")).exists(),
            "{name} is not built: run `npm run build -- {name}` in lab"
        );
        Ok(Some(Plan {
            workload: workload.name,
            share,
            workers,
            main_thread: self.main_thread || workload.main_thread,
        }))
    }
}
