//! Throttles or freezes one renderer, by the first method that is safe here and works.

use std::io::ErrorKind;

use anyhow::{Result, bail};
use tokio::task::JoinHandle;

use super::{
    cgroup::{Cgroup, Hierarchy},
    guardian::{self, Guardian},
    idle,
    journal::{Change, Intent, Journal},
    nest::Nest,
    pulse,
};
use crate::{
    collect::{
        host::{self, io_cause},
        pinned::Pinned,
    },
    snapshot::Pid,
};

/// The kernel's shortest quota, and its usual period, in microseconds.
const LEAST_QUOTA: f32 = 1000.0;
const USUAL_PERIOD: f32 = 100_000.0;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Method {
    Freezer,
    CpuQuota,
    IdleScheduling,
    /// For a kill.
    Signal,
}

pub struct Hold {
    pub method: Method,
    intent: Intent,
    /// The nest, and the cgroup that holds the renderer.
    cgroups: Option<(Cgroup, Cgroup)>,
    pulses: Option<JoinHandle<std::io::Result<()>>>,
}

impl Hold {
    /// Whether the renderer is still where it was put. Its CPU use shows whether that helps.
    pub fn is_intact(&self, process: &Pinned) -> bool {
        let is_in = |(_, home): &(Cgroup, Cgroup)| {
            home.members()
                .is_ok_and(|pids| pids.contains(&process.id.pid))
        };
        self.pulses.as_ref().is_none_or(|it| !it.is_finished())
            && self
                .cgroups
                .as_ref()
                .map_or_else(|| idle::holds(process), is_in)
    }

    pub fn is_frozen_solid(&self) -> bool {
        self.method == Method::Freezer && self.pulses.is_none()
    }

    fn apply(
        &mut self,
        process: &Pinned,
        change: &Change,
        share: Option<f32>,
        hierarchy: Hierarchy,
    ) -> Result<()> {
        let Change::Nest(nest) = change else {
            return idle::apply(process);
        };
        let (nest, _) = self.cgroups.insert(nest.enter(process)?);
        match (self.method, share) {
            (Method::CpuQuota, Some(share)) => {
                let quota = (share * USUAL_PERIOD).max(LEAST_QUOTA);
                let [quota, period] = [quota, quota / share].map(|time| format!("{time:.0}"));
                if hierarchy == Hierarchy::Unified {
                    nest.write("cpu.max", &format!("{quota} {period}"))?;
                } else {
                    nest.write("cpu.cfs_period_us", &period)?;
                    nest.write("cpu.cfs_quota_us", &quota)?;
                }
            }
            _ => {
                nest.set_frozen(true)?;
                let nest = nest.try_clone()?;
                self.pulses = share.map(|share| tokio::spawn(pulse::run(nest, share)));
            }
        }
        Ok(())
    }
}

/// Takes and ends holds, each noted in the journal and watched over by the guardian.
pub struct Holder {
    journal: Journal,
    /// There is none unless the sensor is set to hold tabs.
    guardian: Option<Guardian>,
    may_freeze: bool,
    /// Holds that could not be undone. They are tried again.
    leftovers: Vec<Intent>,
}

impl Holder {
    /// Undoes whatever an earlier sensor has left.
    pub fn new(journal: Journal) -> Self {
        if let Err(error) = journal.sweep(None) {
            tracing::warn!("{error:#}");
        }
        Self {
            journal,
            guardian: None,
            may_freeze: false,
            leftovers: Vec::new(),
        }
    }

    /// Must come before the first hold.
    pub fn prepare(&mut self) -> Result<()> {
        if self.guardian.is_none() {
            self.guardian = Some(Guardian::spawn(&self.journal)?);
            self.may_freeze = !guardian::shares_fate();
            if !self.may_freeze {
                tracing::info!(
                    "in a container nothing would be left to thaw a tab, so tabs get a CPU quota and are never frozen"
                );
            }
        }
        Ok(())
    }

    /// Holds `process` to `share` of a core, or freezes it if that is wished and can be done.
    pub fn take(&mut self, process: &Pinned, share: f32, wishes_freeze: bool) -> Result<Hold> {
        self.tell_guardian(true)?;
        let ways = [
            (Method::Freezer, Hierarchy::Unified),
            (Method::CpuQuota, Hierarchy::Unified),
            (Method::CpuQuota, Hierarchy::Cpu),
            (Method::IdleScheduling, Hierarchy::Unified),
        ];
        let mut problems = Vec::new();
        for (method, hierarchy) in ways.into_iter().skip(usize::from(!self.may_freeze)) {
            let share = (method != Method::Freezer || !wishes_freeze).then_some(share);
            match self.take_by(method, hierarchy, process, share) {
                Ok(hold) => {
                    if method == Method::IdleScheduling {
                        tracing::warn!(
                            "process {} cannot be capped: {}",
                            process.id.pid,
                            problems.join("; ")
                        );
                    }
                    return Ok(hold);
                }
                Err(error) => problems.push(format!("{error:#}")),
            }
            // The kernel then refuses a move as if the cgroup were not there.
            if hierarchy == Hierarchy::Cpu && host::has_own_cgroup_namespace() {
                problems.push(
                    "the sensor is in a cgroup namespace of its own, and needs the host's".into(),
                );
            }
        }
        problems.dedup();
        bail!("{}", problems.join("; "))
    }

    fn take_by(
        &mut self,
        method: Method,
        hierarchy: Hierarchy,
        process: &Pinned,
        share: Option<f32>,
    ) -> Result<Hold> {
        let change = if method == Method::IdleScheduling {
            Change::Idle(idle::policies(process)?)
        } else {
            let is_threaded = (method, hierarchy) == (Method::CpuQuota, Hierarchy::Unified);
            Change::Nest(Nest::plan(process, hierarchy, is_threaded)?)
        };
        let mut hold = Hold {
            method,
            intent: self.journal.record(&process.id, change.clone())?,
            cgroups: None,
            pulses: None,
        };
        // A sensor that hung just now has had its note undone and removed by the guardian.
        let applied = hold
            .apply(process, &change, share, hierarchy)
            .and_then(|()| {
                anyhow::ensure!(self.has(&hold), "it was released meanwhile");
                Ok(())
            });
        match applied {
            Ok(()) => Ok(hold),
            Err(error) => self.end(hold).and(Err(error)),
        }
    }

    /// False once the guardian or `minerguard release` has undone it.
    pub fn has(&self, hold: &Hold) -> bool {
        self.journal.has(&hold.intent)
    }

    pub fn end(&mut self, hold: Hold) -> Result<()> {
        // The task runs on this thread, so it cannot freeze anything after this.
        hold.pulses.inspect(JoinHandle::abort);
        let undone = self.journal.undo(&hold.intent);
        if undone.is_err() {
            self.leftovers.push(hold.intent);
        }
        undone
    }

    /// To be called every second while `is_holding`.
    pub fn keep_watch(&mut self, is_holding: bool) -> Result<()> {
        // One at a time, since a failure takes a while.
        if let Some(intent) = self.leftovers.pop()
            && self.journal.undo(&intent).is_err()
        {
            self.leftovers.insert(0, intent);
        }
        match self.tell_guardian(is_holding || !self.leftovers.is_empty()) {
            // It has died since the last look, and is about to be replaced.
            Err(error) if io_cause(&error).is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) => {
                Ok(())
            }
            told => told,
        }
    }

    pub fn sweep(&self, only: Option<Pid>) -> Result<Vec<Pid>> {
        self.journal.sweep(only)
    }

    pub fn guardian_pid(&self) -> Option<Pid> {
        self.guardian.as_ref()?.pid()
    }

    pub async fn guardian_replaced(&mut self) -> Result<()> {
        let Some(guardian) = &mut self.guardian else {
            return std::future::pending().await;
        };
        let status = guardian.ended().await?;
        tracing::warn!("the guardian ended ({status}); starting another");
        *guardian = Guardian::spawn(&self.journal)?;
        Ok(())
    }

    fn tell_guardian(&mut self, is_holding: bool) -> Result<()> {
        self.guardian
            .as_mut()
            .map_or(Ok(()), |it| it.tell(is_holding))
    }
}

/// However the sensor's loop is left, no tab stays held.
impl Drop for Holder {
    fn drop(&mut self) {
        if let Err(error) = self.journal.sweep(None) {
            tracing::warn!("{error:#}");
        }
    }
}
