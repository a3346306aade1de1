//! The Prometheus metrics. Counters follow each decision; gauges are set when they are scraped.

mod sites;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use anyhow::Result;
use procfs::process::Process;
use prometheus::{
    CounterVec, GaugeVec, Histogram, HistogramOpts, Opts, Registry, TextEncoder, core::Collector,
};

use self::sites::Sites;
use crate::{
    collect::Health,
    detect::{Action, Basis, Decision, Detector, Event, State},
    snapshot::{Pid, Snapshot},
};

/// Miners that get series of their own. Others still count in `minerguard_renderers`.
const MAX_MINER_SERIES: usize = 6;
/// Browsers that get a name of their own. With the caps on miners and sites, it keeps a host
/// within 100 series.
const MAX_BROWSERS: usize = 4;
const OTHER_BROWSER: &str = "other";
const OUTCOMES: [Action; 6] = [
    Action::Allowed,
    Action::Throttled,
    Action::Frozen,
    Action::Killed,
    Action::Released,
    Action::ActionFailed,
];

pub struct Metrics {
    /// Apart from the rest, since not every client may see them.
    pub sites: Sites,
    registry: Registry,
    build: GaugeVec,
    reloaded: GaugeVec,
    renderers: GaugeVec,
    suspects: CounterVec,
    detections: CounterVec,
    stolen: CounterVec,
    actions: CounterVec,
    held: GaugeVec,
    miner_score: GaugeVec,
    miner_cpu: CounterVec,
    scores: Histogram,
    samples: CounterVec,
    perf_events: CounterVec,
    lost: CounterVec,
    ready: GaugeVec,
    sources: GaugeVec,
    map_fill: GaugeVec,
    own_cpu: CounterVec,
    own_memory: GaugeVec,
    /// The sensor's processes by role, each with the clock ticks that have been counted.
    processes: BTreeMap<&'static str, (Process, u64)>,
    /// Browsers that have been seen keep their series, at zero once they close.
    browsers: BTreeMap<String, [u32; State::ALL.len()]>,
}

fn register<M: Collector + Clone + 'static>(registry: &Registry, metric: M) -> Result<M> {
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}

/// Brings a counter up to a total that is kept elsewhere.
fn raise(counter: &CounterVec, labels: &[&str], total: f64) {
    let counter = counter.with_label_values(labels);
    counter.inc_by((total - counter.get()).max(0.0));
}

impl Metrics {
    pub fn new(model_version: &str) -> Result<Self> {
        let registry = Registry::new_custom(Some("minerguard".into()), None)?;
        let gauge = |name, labels: &[&str], help| {
            register(&registry, GaugeVec::new(Opts::new(name, help), labels)?)
        };
        let counter = |name, labels: &[&str], help| {
            register(&registry, CounterVec::new(Opts::new(name, help), labels)?)
        };
        let scores = HistogramOpts::new("window_score", "The model's score for each window.")
            .buckets(vec![0.05, 0.2, 0.5, 0.8, 0.95]);
        let metrics = Self {
            sites: Sites::default(),
            build: gauge(
                "build_info",
                &["version", "model_version"],
                "The sensor's and the model's versions.",
            )?,
            reloaded: gauge(
                "config_last_reload_successful",
                &[],
                "Whether the latest reload was taken.",
            )?,
            renderers: gauge(
                "renderers",
                &["browser", "state"],
                "Renderers that are watched.",
            )?,
            suspects: counter(
                "suspects_total",
                &[],
                "Times that a renderer became suspect.",
            )?,
            detections: counter(
                "detections_total",
                &["basis"],
                "Times that a miner was confirmed.",
            )?,
            stolen: counter(
                "stolen_cpu_seconds_total",
                &[],
                "CPU time used by confirmed miners.",
            )?,
            actions: counter(
                "actions_total",
                &["outcome"],
                "What came of acting on miners.",
            )?,
            held: gauge(
                "held_renderers",
                &[],
                "Renderers that are throttled or frozen.",
            )?,
            miner_score: gauge(
                "miner_score",
                &["browser", "pid"],
                "The score of a renderer that is mining.",
            )?,
            miner_cpu: counter(
                "miner_cpu_seconds_total",
                &["browser", "pid"],
                "CPU time used by a renderer that is mining.",
            )?,
            scores: register(&registry, Histogram::with_opts(scores)?)?,
            samples: counter("samples_total", &[], "Instruction samples taken.")?,
            perf_events: counter(
                "perf_events_total",
                &["event"],
                "Events counted in renderers during bursts.",
            )?,
            lost: counter(
                "lost_total",
                &["kind"],
                "Samples, new processes and windows that could not be handled.",
            )?,
            ready: gauge(
                "ready",
                &[],
                "Whether every source that detection needs is up.",
            )?,
            sources: gauge("source_up", &["source"], "Whether a source of data works.")?,
            map_fill: gauge("map_fill_ratio", &["map"], "How full a kernel table is.")?,
            own_cpu: counter(
                "process_cpu_seconds_total",
                &["process"],
                "CPU time used by the sensor's own processes.",
            )?,
            own_memory: gauge(
                "process_resident_memory_bytes",
                &["process"],
                "Resident memory of the sensor's own processes.",
            )?,
            processes: BTreeMap::new(),
            browsers: BTreeMap::new(),
            registry,
        };
        metrics.set_model(model_version);
        metrics.set_reloaded(true);
        // Counters start at zero, so that `increase` sees their first step.
        for counter in [&metrics.samples, &metrics.suspects, &metrics.stolen] {
            raise(counter, &[], 0.0);
        }
        for basis in [Basis::Behaviour, Basis::FleetList] {
            raise(&metrics.detections, &[basis.into()], 0.0);
        }
        raise(&metrics.lost, &["window"], 0.0);
        for outcome in OUTCOMES {
            raise(&metrics.actions, &[outcome.into()], 0.0);
        }
        Ok(metrics)
    }

    pub fn set_model(&self, version: &str) {
        self.build.reset();
        self.build
            .with_label_values(&[env!("CARGO_PKG_VERSION"), version])
            .set(1.0);
    }

    pub fn set_reloaded(&self, was_taken: bool) {
        self.reloaded
            .with_label_values::<&str>(&[])
            .set(was_taken.into());
    }

    pub fn set_process(&mut self, role: &'static str, pid: Option<Pid>) {
        let known = self.processes.get(role).map(|(it, _)| it.pid as Pid);
        let new = pid.filter(|_| pid != known);
        if let Some(process) = new.and_then(|pid| Process::new(pid as i32).ok()) {
            self.processes.insert(role, (process, 0));
        }
    }

    fn introduce(&mut self, browser: &str) {
        let has_room = self.browsers.len() < MAX_BROWSERS;
        let label = if has_room {
            browser
        } else {
            self.label(browser)
        };
        self.browsers.entry(label.into()).or_default();
    }

    fn label<'a>(&self, browser: &'a str) -> &'a str {
        if self.browsers.contains_key(browser) {
            browser
        } else {
            OTHER_BROWSER
        }
    }

    pub fn count(&mut self, snapshot: &Snapshot, decision: &Decision) {
        for renderer in &snapshot.found {
            self.introduce(&renderer.browser);
        }
        for burst in &snapshot.bursts {
            let samples = burst.profile.samples + burst.profile.kernel_samples;
            self.samples
                .with_label_values::<&str>(&[])
                .inc_by(samples.into());
            for (event, count) in burst.counters.named() {
                if let Some(count) = count {
                    self.perf_events
                        .with_label_values(&[event])
                        .inc_by(count as f64);
                }
            }
        }
        for window in &decision.windows {
            match window.score {
                Some(score) => self.scores.observe(score.into()),
                None => self.lost.with_label_values(&["window"]).inc(),
            }
            self.stolen
                .with_label_values::<&str>(&[])
                .inc_by(window.stolen_cpu.as_secs_f64());
        }
    }

    pub fn count_event(&self, Event { action, tab }: &Event) {
        let (counter, label) = match action {
            Action::Suspect => (&self.suspects, None),
            Action::Confirmed => (&self.detections, Some(<&str>::from(tab.basis()))),
            Action::Cleared | Action::Ended => return,
            outcome => (&self.actions, Some(outcome.into())),
        };
        counter.with_label_values(label.as_slice()).inc();
    }

    pub fn render(&mut self, detector: &Detector, health: &Health) -> Result<String> {
        self.set_renderers(detector);
        self.set_health(health);
        for (role, (process, counted)) in &mut self.processes {
            // A reading that fails leaves the last one standing.
            if let Ok(stat) = process.stat() {
                let ticks = stat.utime + stat.stime;
                let gained = ticks.saturating_sub(std::mem::replace(counted, ticks));
                let seconds = gained as f64 / procfs::ticks_per_second() as f64;
                self.own_cpu.with_label_values(&[role]).inc_by(seconds);
                self.own_memory
                    .with_label_values(&[role])
                    .set((stat.rss * procfs::page_size()) as f64);
            }
        }
        Ok(TextEncoder::new().encode_to_string(&self.registry.gather())?)
    }

    fn set_renderers(&mut self, detector: &Detector) {
        self.browsers.values_mut().for_each(|counts| counts.fill(0));
        for tab in detector.tabs.values() {
            let label = self.label(&tab.renderer.browser);
            if let Some(counts) = self.browsers.get_mut(label) {
                counts[tab.state() as usize] += 1;
            }
        }
        for (browser, counts) in &self.browsers {
            for (state, &count) in State::ALL.iter().zip(counts) {
                self.renderers
                    .with_label_values(&[browser, state.name()])
                    .set(count.into());
            }
        }
        let held = detector.tabs.values().filter(|tab| tab.is_held()).count();
        self.held.with_label_values::<&str>(&[]).set(held as f64);
        self.miner_score.reset();
        self.miner_cpu.reset();
        let miners = detector
            .tabs
            .values()
            .filter(|tab| tab.state() == State::Mining);
        for tab in miners.take(MAX_MINER_SERIES) {
            let labels = [
                self.label(&tab.renderer.browser),
                &tab.renderer.pid.to_string(),
            ];
            if let Some(score) = tab.score() {
                self.miner_score
                    .with_label_values(&labels)
                    .set(score.into());
            }
            raise(&self.miner_cpu, &labels, tab.hashing_cpu().as_secs_f64());
        }
    }

    fn set_health(&self, health: &Health) {
        self.ready
            .with_label_values::<&str>(&[])
            .set(health.blindness().is_none().into());
        for source in &health.sources {
            self.sources
                .with_label_values(&[&source.name])
                .set(source.up.into());
        }
        for (map, entries, capacity) in health.maps {
            self.map_fill
                .with_label_values(&[map])
                .set(entries as f64 / f64::from(capacity));
        }
        raise(&self.lost, &["sample"], health.lost_samples as f64);
        raise(&self.lost, &["process"], health.lost_candidates as f64);
    }
}
