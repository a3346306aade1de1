//! What the detector made of one run.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result};
use minerguard_lab::Class;
use serde_json::Value;
use xshell::cmd;

use super::models::Models;
use crate::{
    paths::{built, shell, workspace},
    tasks::corpus::{Run, choice::hash},
};

pub struct Outcome {
    pub run: Run,
    /// From the order to start, so the page's loading is included. `None` if it never came.
    pub suspect: Option<Duration>,
    pub confirmed: Option<Duration>,
    /// Of a core, as the renderer really had it.
    pub share: f64,
}

impl Outcome {
    /// With the default settings and the live sensor's sampling schedule.
    pub fn replay(run: &Run, model: &Path) -> Result<Self> {
        Self::with_flags(run, model, &["--rationed", &hash(&run.name()).to_string()])
    }

    /// A baseline gets every window, and decides at one half as its authors do.
    pub(super) fn of_baseline(run: &Run, models: &Models) -> Result<Self> {
        Self::with_flags(run, models.for_run(run), &["--suspect-score", "0.5"])
    }

    fn with_flags(run: &Run, model: &Path, flags: &[&str]) -> Result<Self> {
        let (shell, sensor, file) = (shell()?, built("minerguard"), run.file());
        let start = run.starts()?.into_iter().next().context("no tab")?;
        let ordered = SystemTime::UNIX_EPOCH + Duration::from_micros(start.ordered_unix_us);
        // A recording carries the settings of the day on which it was made.
        let defaults = workspace().join("deploy/config.toml");
        let replay = cmd!(
            shell,
            "{sensor} replay {file} --config {defaults} --model {model} {flags...}"
        );
        let mut outcome = Self {
            run: run.clone(),
            suspect: None,
            confirmed: None,
            share: start.share,
        };
        for line in replay.ignore_stderr().read()?.lines() {
            let event: Value = serde_json::from_str(line)?;
            let at = humantime::parse_rfc3339(event["@timestamp"].as_str().unwrap_or_default())?;
            let first = match event["event"]["action"].as_str() {
                Some("suspect") => &mut outcome.suspect,
                Some("confirmed") => &mut outcome.confirmed,
                _ => continue,
            };
            // An alarm before the miner has started does not count as finding it.
            if at >= ordered || run.workload.class != Class::Mining {
                first.get_or_insert(at.duration_since(ordered).unwrap_or_default());
            }
        }
        Ok(outcome)
    }

    pub fn is(&self, class: Class) -> bool {
        self.run.workload.class == class
    }
}
