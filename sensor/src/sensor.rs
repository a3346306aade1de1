//! The live sensor: collects a snapshot, decides on it, and samples what the decision asks for.

use std::{ops::Range, time::Duration};

use anyhow::{Result, bail};
use minerguard_models::Model;
use rand::RngExt;

use crate::{
    collect::{self, Collector, Scope, Source},
    config::Config,
    detect::{Decision, Detector, Pace, Policy, Schedule, features},
    snapshot::{Pid, Snapshot},
    timer::Timer,
};

/// Milliseconds between snapshots. It varies, so that a page cannot learn when bursts begin.
const TICK: Range<u64> = 800..1000;

pub struct Sensor {
    pub collector: Collector,
    pub detector: Detector,
    pub model: Model,
    schedule: Schedule,
    tick: Timer,
}

impl Sensor {
    /// Fails unless detection works. If `only` names processes, no others are watched.
    pub fn start(config: &Config, pace: Pace, only: Vec<Pid>) -> Result<Self> {
        let model = config.load_model()?;
        let mut collector = Collector::start(Scope {
            matchers: config.matchers(),
            only,
        })?;
        let health = collector.health();
        if let Some(problem) = health.blindness() {
            bail!("{problem}");
        }
        check_model(config, &model, &health.sources)?;
        Ok(Self {
            collector,
            detector: Detector::new(config.policy(Policy::default())),
            model,
            schedule: Schedule::new(pace, rand::random()),
            tick: Timer::new()?,
        })
    }

    /// Waits until the next step is due. Without renderers, that is only when a process is announced.
    pub async fn due(&self) {
        tokio::select! {
            () = self.collector.samples_arrived() => {}
            () = async {
                self.tick.expired().await;
                if self.collector.is_idle() {
                    self.collector.process_announced().await;
                }
            } => {}
        }
    }

    pub fn step(&mut self) -> Result<(Snapshot, Decision)> {
        self.tick
            .set(Duration::from_millis(rand::rng().random_range(TICK)))?;
        let snapshot = self.collector.snapshot()?;
        let decision = self
            .detector
            .step(&snapshot, |features| self.model.score(&features.0));
        self.collector
            .sample(&self.schedule.plan(&snapshot, &self.detector));
        Ok((snapshot, decision))
    }
}

/// A model whose features cannot be measured here would score nothing.
pub fn check_model(config: &Config, model: &Model, sources: &[Source]) -> Result<()> {
    if let Some(path) = &config.model
        && let Some(feature) = model
            .metadata()
            .features
            .iter()
            .find(|name| features::needs_pmu(name))
        && !collect::has_hardware_counters(sources)
    {
        bail!(
            "cannot use the model {}: it needs {feature}, and this machine has no hardware \
             counters; train one without the pmu features",
            path.display()
        );
    }
    Ok(())
}
