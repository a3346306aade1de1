//! The lab's recordings: which there should be, and which are kept from training.

use std::{collections::BTreeSet, fs, path::PathBuf, time::Duration};

use anyhow::Result;
use minerguard_lab::{Class, Engine, Workload, catalogue, root};

pub const ENGINES: [Engine; 2] = [Engine::Chromium, Engine::Firefox];

/// One workload in one browser, at one speed.
pub struct Run {
    pub workload: Workload,
    pub engine: Engine,
    /// Of a core.
    pub percent: u32,
    pub is_final_test: bool,
}

impl Run {
    /// Every workload at full speed, and the first of each mining family throttled as well.
    pub fn all() -> Result<Vec<Self>> {
        let list = fs::read_to_string(root().join("final-test.txt"))?;
        let final_test: BTreeSet<_> = list.lines().filter(|line| !line.starts_with('#')).collect();
        let (mut runs, mut throttled) = (Vec::new(), BTreeSet::new());
        for workload in catalogue()? {
            let is_final_test =
                final_test.contains(format!("{}/{}", workload.class, workload.family).as_str());
            let throttle =
                workload.class == Class::Mining && throttled.insert(workload.family.clone());
            for percent in [100].into_iter().chain(throttle.then_some(10)) {
                runs.extend(ENGINES.map(|engine| Self {
                    workload: workload.clone(),
                    engine,
                    percent,
                    is_final_test,
                }));
            }
        }
        Ok(runs)
    }

    pub fn name(&self) -> String {
        format!("{}.{}.{}", self.workload.name, self.engine, self.percent)
    }

    pub fn file(&self) -> PathBuf {
        let Workload { class, family, .. } = &self.workload;
        root().join(format!("recordings/{class}/{family}/{}.rec", self.name()))
    }

    /// From the workload's first step.
    pub fn duration(&self) -> Duration {
        Duration::from_secs(if self.percent == 100 { 7 } else { 20 })
    }
}
