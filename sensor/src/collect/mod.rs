//! Turns the machine into snapshots.

pub mod counters;
mod crashpad;
mod discovery;
pub mod enquiry;
mod health;
pub mod host;
pub mod identity;
pub mod matcher;
pub mod pinned;
pub mod pod;
mod probes;
mod process;
mod ring;
mod sampler;
mod scheduler;
mod self_test;
mod user;
mod x86_64;

use std::{
    collections::{BTreeMap, BTreeSet},
    time::{Duration, Instant, SystemTime},
};

use minerguard_ebpf::{MAX_BURSTS, MAX_RENDERERS, Tallies};

pub use self::health::{Health, Source};
use self::{
    discovery::Discovery,
    host::Fault,
    matcher::Matcher,
    pinned::ProcessId,
    probes::{KernelLog, Probes},
    sampler::Sampler,
    scheduler::Scheduler,
};
use crate::{
    snapshot::{Burst, Length, Pid, Renderer, Snapshot, recordable},
    sys::Mapped,
};

/// How long a successful check of the sampler stands for its health. A burst that fails shows at once.
const CHECK_LASTS: Duration = Duration::from_secs(300);
/// A burst that ran this long without one sample was not being sampled.
const SILENT_RUN: Duration = Duration::from_secs(2);

/// Which processes to watch.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub matchers: Vec<Matcher>,
    /// If any are given, other renderers are passed over.
    pub only: Vec<Pid>,
}

pub struct Collector {
    probes: Probes,
    discovery: Discovery,
    scheduler: Scheduler,
    sampler: Sampler,
    tallies: Mapped<Tallies>,
    log: KernelLog,
    scope: Scope,
    started: Instant,
    boot: String,
    /// The clock tick at which each renderer started.
    starts: BTreeMap<Pid, u64>,
    /// How many candidates had been lost when `/proc` was last listed, if it ever was.
    scanned_after_losses: Option<u64>,
    /// How many had been announced when the queue was last read.
    announced: u64,
    /// Processes that could not be examined or watched. They are tried again.
    unwatched: BTreeMap<Pid, Fault>,
    /// Busy renderers that could not be sampled.
    unsampled: BTreeMap<Pid, Fault>,
    sampler_checked: Option<Instant>,
    /// As found at the start.
    tested: Vec<Source>,
}

impl Collector {
    /// Loads the probes and tries each source. A source that fails shows in [`Self::health`].
    pub fn start(scope: Scope) -> Result<Self, Fault> {
        host::check_view()?;
        host::raise_limits();
        let mut probes = Probes::load()?;
        let optional = optional_sources();
        let mut collector = Self {
            discovery: Discovery::new(&mut probes)?,
            scheduler: Scheduler::new(&mut probes)?,
            sampler: Sampler::new(&mut probes, has_hardware_counters(&optional))?,
            tallies: probes.take_mapped("TALLIES", 1)?,
            log: probes.take_log()?,
            probes,
            scope,
            started: Instant::now(),
            boot: pinned::this_boot().map_err(|error| Fault::proc("read the boot's ID", error))?,
            starts: BTreeMap::new(),
            scanned_after_losses: None,
            announced: 0,
            unwatched: BTreeMap::new(),
            unsampled: BTreeMap::new(),
            sampler_checked: None,
            tested: Vec::new(),
        };
        let discovery = collector.test_discovery().err();
        let [scheduler, sampler] = collector.test_measuring()?;
        collector.tested = vec![
            Source::required(DISCOVERY, discovery.as_ref()),
            Source::required("scheduler", scheduler.as_ref()),
            Source::required(SAMPLER, sampler.as_ref()),
        ];
        collector.tested.extend(optional);
        Ok(collector)
    }

    /// Whether nothing can happen until a process is announced.
    pub fn is_idle(&self) -> bool {
        self.scheduler.count() == 0 && self.unwatched.is_empty()
    }

    /// Tells a renderer that is watched from every other owner of its PID.
    pub fn process_id(&self, pid: Pid) -> ProcessId {
        ProcessId {
            boot: self.boot.clone(),
            pid,
            started: self.starts.get(&pid).copied().unwrap_or_default(),
        }
    }

    /// Waits until a process has started a thread.
    pub async fn process_announced(&self) {
        self.discovery.doorbell.rung().await;
    }

    /// Waits until a burst is complete, or samples are piling up.
    pub async fn samples_arrived(&self) {
        self.sampler.samples.rung().await;
    }

    pub fn snapshot(&mut self) -> Result<Snapshot, Fault> {
        self.log.flush();
        self.scheduler.catch_up(&self.probes)?;
        let at = recordable(self.started.elapsed());
        let (totals, ended) = self.scheduler.changes();
        let bursts = self.finish_bursts();
        for &pid in &ended {
            self.cancel_burst(pid);
            self.scheduler.forget(pid);
            self.starts.remove(&pid);
        }
        let found = self.discover()?;
        let unix_time = recordable(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        Ok(Snapshot {
            at,
            unix_time,
            totals,
            bursts,
            ended,
            found,
        })
    }

    /// Makes sure that exactly the `wanted` renderers are being sampled.
    pub fn sample(&mut self, wanted: &BTreeMap<Pid, Length>) {
        let armed: BTreeSet<Pid> = self.sampler.armed().collect();
        for &pid in armed.iter().filter(|pid| !wanted.contains_key(pid)) {
            self.cancel_burst(pid);
        }
        for (&pid, &length) in wanted.iter().filter(|(pid, _)| !armed.contains(pid)) {
            if let Some(slot) = self.scheduler.slot(pid)
                && let Err(fault) = self.sampler.arm(pid, slot, length)
            {
                self.sampler_checked = None;
                note_fault(&mut self.unsampled, pid, fault);
            }
        }
        self.unsampled.retain(|pid, _| wanted.contains_key(pid));
    }

    fn cancel_burst(&mut self, pid: Pid) {
        if let Some(slot) = self.scheduler.slot(pid) {
            self.sampler.disarm(pid, slot);
        }
    }

    fn finish_bursts(&mut self) -> Vec<Burst> {
        self.sampler.drain();
        let mut bursts = Vec::new();
        for pid in self.sampler.armed().collect::<Vec<_>>() {
            if let Some(slot) = self.scheduler.slot(pid)
                && self.sampler.is_over(pid, slot)
                && let Some(burst) = self.sampler.disarm(pid, slot)
            {
                if burst.profile.samples + burst.profile.kernel_samples > 0 {
                    self.unsampled.remove(&pid);
                } else if burst.totals.run >= SILENT_RUN {
                    let problem = format!("process {pid} was running, but no sample arrived");
                    let remedy = "Check kernel.perf_event_max_sample_rate, and restart the sensor.";
                    note_fault(&mut self.unsampled, pid, Fault::new(problem, remedy));
                }
                bursts.push(burst);
            }
        }
        bursts
    }

    fn discover(&mut self) -> Result<Vec<Renderer>, Fault> {
        // Only an empty doorbell rings, and a sensor that has renderers wakes by the clock anyway.
        if self.scheduler.count() == 0 {
            self.discovery.doorbell.drain(|_| {});
        }
        let losses = Some(self.tallies[0].lost_candidates.get());
        let everyone = std::mem::replace(&mut self.scanned_after_losses, losses) != losses;
        let announced = self.tallies[0].candidates.get();
        let mut candidates = Vec::new();
        if std::mem::replace(&mut self.announced, announced) != announced || everyone {
            candidates = self.discovery.candidates(everyone)?;
        }
        candidates.extend(self.unwatched.keys());
        candidates.retain(|pid| self.scope.only.is_empty() || self.scope.only.contains(pid));
        let mut found = Vec::new();
        for pid in candidates {
            match self.watch_if_renderer(pid) {
                Ok(renderer) => {
                    self.unwatched.remove(&pid);
                    found.extend(renderer);
                }
                Err(fault) => note_fault(&mut self.unwatched, pid, fault),
            }
        }
        Ok(found)
    }

    fn watch_if_renderer(&mut self, pid: Pid) -> Result<Option<Renderer>, Fault> {
        if self.scheduler.slot(pid).is_some() {
            return Ok(None);
        }
        let examined = process::Handle::open(pid)
            .and_then(|process| Ok((process.renderer(&self.scope.matchers)?, process)));
        let ((renderer, started), process) = match examined {
            Ok((Some(renderer), process)) => (renderer, process),
            Err(error) if !process::has_ended(&error) => {
                return Err(Fault::proc(&format!("examine process {pid}"), error));
            }
            _ => return Ok(None),
        };
        self.scheduler.watch(&mut self.probes, pid)?;
        if process.is_alive() {
            self.starts.insert(pid, started);
            return Ok(Some(renderer));
        }
        self.scheduler.forget(pid);
        Ok(None)
    }

    pub fn health(&mut self) -> Health {
        let mut sampler = self.unsampled.values().next().cloned();
        if sampler.is_none()
            && self
                .sampler_checked
                .is_none_or(|at| at.elapsed() > CHECK_LASTS)
        {
            sampler = self.sampler.check().err();
            self.sampler_checked = sampler.is_none().then(Instant::now);
        }
        let current = |tested: &Source| match tested.name.as_str() {
            DISCOVERY if tested.up => Source::required(DISCOVERY, self.unwatched.values().next()),
            SAMPLER if tested.up => Source::required(SAMPLER, sampler.as_ref()),
            _ => tested.clone(),
        };
        Health {
            sources: self.tested.iter().map(current).collect(),
            lost_samples: self.tallies[0].lost_samples.get(),
            lost_candidates: self.tallies[0].lost_candidates.get(),
            maps: [
                ("renderers", self.scheduler.count(), MAX_RENDERERS),
                ("bursts", self.sampler.armed().count(), MAX_BURSTS),
            ],
        }
    }
}

const DISCOVERY: &str = "discovery";
const SAMPLER: &str = "sampler";
pub const HARDWARE_COUNTERS: &str = "hardware_counters";

/// The sources that detection can do without. They need no probes.
pub fn optional_sources() -> Vec<Source> {
    let fault =
        |what, result: std::io::Result<()>| result.err().map(|error| Fault::perf(what, &error));
    vec![
        Source::optional(
            HARDWARE_COUNTERS,
            fault("count instructions", counters::try_hardware()).as_ref(),
        ),
        Source::optional(
            "software_counters",
            fault("count page faults", counters::try_software()).as_ref(),
        ),
        Source::optional("executable_paths", host::check_executables().err().as_ref()),
        Source::optional("site_names", host::check_memory().err().as_ref()),
    ]
}

pub fn has_hardware_counters(sources: &[Source]) -> bool {
    sources
        .iter()
        .any(|source| source.name == HARDWARE_COUNTERS && source.up)
}

/// Logs only the first of a run of faults, since each is tried again every second.
fn note_fault(faults: &mut BTreeMap<Pid, Fault>, pid: Pid, fault: Fault) {
    if faults.is_empty() {
        tracing::warn!("{fault}");
    }
    faults.insert(pid, fault);
}
