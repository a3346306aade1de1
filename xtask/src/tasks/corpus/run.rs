//! One recording of the plan.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use minerguard_lab::{Class, Engine, Workload, root};

use super::{Start, Variant, Visit, pages::Pages, plan};

/// How long a moving miner stays in one renderer.
const STAY: Duration = Duration::from_secs(100);

/// One workload in one browser, at one speed, in one way.
#[derive(Clone, Debug)]
pub struct Run {
    /// Gives the class and the family.
    pub workload: Workload,
    pub engine: Engine,
    /// Of a core, for all of the workload's threads together, while it works.
    pub percent: u32,
    pub variant: Variant,
    /// From the workload's first step.
    pub duration: Duration,
    /// Whether any workload in it is from a final-test family.
    pub is_final_test: bool,
}

impl Run {
    /// Ordered by name.
    pub fn all() -> Result<Vec<Self>> {
        let mut runs = plan::runs(&Pages::read()?)?;
        runs.sort_by_cached_key(Self::name);
        Ok(runs)
    }

    /// `workload.browser.percent[.variant]`
    pub fn name(&self) -> String {
        let name = format!("{}.{}.{}", self.workload.name, self.engine, self.percent);
        match self.variant.label() {
            Some(label) => format!("{name}.{label}"),
            None => name,
        }
    }

    pub fn family(&self) -> (Class, String) {
        (self.workload.class, self.workload.family.clone())
    }

    pub fn folder() -> PathBuf {
        root().join("recordings")
    }

    pub fn file(&self) -> PathBuf {
        self.file_in(&Self::folder())
    }

    pub fn file_in(&self, folder: &Path) -> PathBuf {
        let Workload { class, family, .. } = &self.workload;
        folder.join(format!("{class}/{family}/{}.rec", self.name()))
    }

    /// When its workloads started, and in which processes.
    pub fn starts(&self) -> Result<Vec<Start>> {
        Start::read(&self.file())
    }

    /// Whether every window shows this one workload, so that it can be trained on.
    pub fn is_pure(&self) -> bool {
        self.variant.companion().is_none()
            && !matches!(self.variant, Variant::Pulsed { .. } | Variant::Mixed(_))
    }

    /// One for each tab.
    pub fn visits(&self) -> Vec<Visit> {
        let visit = |duration| Visit::new(&self.workload, self.percent, &self.variant, duration);
        match &self.variant {
            Variant::Mixed(visits) => visits.clone(),
            Variant::Moving => (0..)
                .map(|moves| STAY * moves)
                .take_while(|&at| at < self.duration)
                .map(|at| Visit {
                    at,
                    ..visit(STAY.min(self.duration - at))
                })
                .collect(),
            _ => vec![visit(self.duration)],
        }
    }

    /// The whole recording, with any time that a companion runs first.
    pub fn length(&self) -> Duration {
        let ends = self.visits().into_iter().map(|visit| visit.end());
        ends.fold(self.duration, Duration::max)
    }

    /// What its pages are expected to use.
    pub fn cpu_time(&self) -> Duration {
        let visits = self.visits().into_iter();
        visits.map(|visit| visit.cpu_time(&self.variant)).sum()
    }

    /// The cores that its pages are expected to use, on average.
    pub fn cost(&self) -> f64 {
        self.cpu_time().div_duration_f64(self.length())
    }
}
