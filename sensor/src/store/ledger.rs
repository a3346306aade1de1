//! The sensor's side of the store. What cannot be written waits in memory, and the sensor goes on.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;

use super::{Consent, Incident, Moment, Store};
use crate::snapshot::Burst;

const MAX_UNSAVED: usize = 256;
const RETRY: Duration = Duration::from_secs(10);
const PRUNING: Duration = Duration::from_secs(3600);

/// What an earlier sensor knew.
#[derive(Debug, Default, PartialEq)]
pub struct Memory {
    /// The keys of processes that were still mining.
    pub miners: Vec<String>,
    pub consents: Vec<Consent>,
    /// When it acted in the last hour.
    pub actions: Vec<Moment>,
}

pub struct Ledger {
    state_dir: PathBuf,
    /// For how long an incident is kept.
    pub keep: Duration,
    incidents: BTreeMap<String, (Incident, Vec<Burst>)>,
    consents: BTreeMap<(u32, String), Consent>,
    has_recalled: bool,
    /// What was read, until it is taken.
    memory: Option<Memory>,
    tried: Option<Instant>,
    /// Why the latest write failed.
    pub problem: Option<String>,
}

impl Ledger {
    pub fn new(state_dir: PathBuf, keep: Duration) -> Self {
        Self {
            state_dir,
            keep,
            incidents: BTreeMap::new(),
            consents: BTreeMap::new(),
            has_recalled: false,
            memory: None,
            tried: None,
            problem: None,
        }
    }

    /// Gives it once, after the first write that works.
    pub fn take_memory(&mut self) -> Option<Memory> {
        self.memory.take()
    }

    pub fn note(&mut self, incident: &Incident, mut windows: Vec<Burst>) {
        if let Some((_, earlier)) = self.incidents.remove(&incident.id) {
            windows.extend(earlier);
        }
        if self.incidents.len() == MAX_UNSAVED {
            let oldest = self.incidents.values().min_by_key(|(it, _)| it.last_seen);
            let id = oldest.map_or_default(|(it, _)| it.id.clone());
            tracing::warn!(
                "incident {id} will be in the events alone, as the store still cannot be written"
            );
            self.incidents.remove(&id);
        }
        self.incidents
            .insert(incident.id.clone(), (incident.clone(), windows));
    }

    /// One that has expired is thereby withdrawn.
    pub fn note_consent(&mut self, consent: Consent) {
        self.consents
            .insert((consent.uid, consent.subject.clone()), consent);
    }

    /// Saves what has been noted. It is cheap when there is nothing to do.
    pub fn save(&mut self) {
        let pause = match self.problem {
            Some(_) => RETRY,
            None if self.incidents.is_empty() && self.consents.is_empty() => PRUNING,
            None => Duration::ZERO,
        };
        if self.tried.is_none_or(|at| at.elapsed() >= pause) {
            self.save_now();
        }
    }

    pub fn save_now(&mut self) {
        let problem = match Store::write(&self.state_dir, |store| self.write(store)) {
            Ok(memory) => {
                self.memory = memory.or(self.memory.take());
                self.has_recalled = true;
                self.incidents.clear();
                self.consents.clear();
                None
            }
            Err(error) => Some(format!(
                "{}: {}. New incidents wait in memory. Free some space, or move a damaged store aside.",
                error,
                error.chain().nth(1).unwrap_or(error.root_cause())
            )),
        };
        match (&self.problem, &problem) {
            (None, Some(problem)) => tracing::warn!("{problem}"),
            (Some(_), None) => tracing::info!("the store can be written again"),
            _ => {}
        }
        (self.problem, self.tried) = (problem, Some(Instant::now()));
    }

    fn write(&self, store: &Store) -> Result<Option<Memory>> {
        let mut memory = None;
        if !self.has_recalled {
            memory = Some(Memory {
                miners: store.interrupt()?,
                consents: Vec::new(),
                actions: store.actions_since(Moment::now().minus(Duration::from_secs(3600)))?,
            });
        }
        for (incident, windows) in self.incidents.values() {
            store.put_incident(incident)?;
            if !windows.is_empty() {
                store.put_windows(&incident.id, windows)?;
            }
        }
        for consent in self.consents.values() {
            store.put_consent(consent)?;
        }
        store.prune(self.keep)?;
        if let Some(memory) = &mut memory {
            memory.consents = store.consents()?;
        }
        Ok(memory)
    }
}
