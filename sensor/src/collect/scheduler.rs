//! The renderers that the kernel watches, and their scheduler totals.

use std::{collections::BTreeMap, time::Duration};

use aya::{
    maps::{HashMap, MapData},
    programs::raw_trace_point::RawTracePointLink,
};
use minerguard_ebpf::{Cpu, MAX_RENDERERS, Shortcut, Slot};
use rustix::time::{ClockId, clock_gettime};

use super::{
    host::{Fault, io_cause},
    probes::Probes,
};
use crate::{
    snapshot::{Pid, Totals},
    sys::Mapped,
};

/// How far a CPU's totals may lag before it is interrupted to bring them up to date.
const MAX_LAG: Duration = Duration::from_millis(5);

pub struct Scheduler {
    index: HashMap<MapData, Pid, u32>,
    shortcuts: Mapped<Shortcut>,
    slots: Mapped<Slot>,
    cpus: Mapped<Cpu>,
    /// Each renderer's slot.
    watched: BTreeMap<Pid, usize>,
    /// For each slot that has been in use: its renderer, and the run time that was last reported.
    /// They are read every second, which is cheapest in the order in which they lie.
    tenants: Vec<Option<(Pid, u64)>>,
    free: Vec<usize>,
    /// Empty while nothing is watched, so that a host without a browser pays nothing to switch.
    links: Vec<RawTracePointLink>,
}

impl Scheduler {
    pub fn new(probes: &mut Probes) -> Result<Self, Fault> {
        Ok(Self {
            index: probes.take("WATCHED")?,
            shortcuts: probes.take_mapped("SHORTCUTS", MAX_RENDERERS as usize)?,
            slots: probes.take_mapped("SLOTS", MAX_RENDERERS as usize)?,
            cpus: probes.take_mapped("CPUS", probes.cpus)?,
            watched: BTreeMap::new(),
            tenants: Vec::new(),
            free: Vec::new(),
            links: Vec::new(),
        })
    }

    pub fn count(&self) -> usize {
        self.watched.len()
    }

    pub fn slot(&self, pid: Pid) -> Option<&Slot> {
        self.watched.get(&pid).map(|&slot| &self.slots[slot])
    }

    pub fn watch(&mut self, probes: &mut Probes, pid: Pid) -> Result<(), Fault> {
        if self.links.is_empty() {
            for cpu in self.cpus.iter() {
                cpu.charged_until.set(0);
                cpu.is_idle.set(0);
            }
            // A kernel refuses a program that reads more arguments than its tracepoint has.
            self.links = match probes.attach("switched", "sched_switch") {
                Ok(link) => vec![link],
                Err(_) => vec![
                    probes.attach("switched_old", "sched_switch")?,
                    probes.attach("woken", "sched_waking")?,
                ],
            };
            self.catch_up(probes)?;
        }
        let slot = match self.free.last() {
            Some(&slot) => slot,
            None if self.tenants.len() < self.slots.len() => self.tenants.len(),
            None => {
                return Err(Fault::new(
                    format!(
                        "more than {MAX_RENDERERS} renderers are running, and the rest are not watched"
                    ),
                    "Narrow the config's matchers, or end some of them.",
                ));
            }
        };
        self.slots[slot].clear();
        self.index
            .insert(&pid, &(slot as u32), 0)
            .map_err(|error| Fault::bpf("watch a renderer", error))?;
        if self.free.pop().is_none() {
            self.tenants.push(None);
        }
        self.tenants[slot] = Some((pid, 0));
        self.watched.insert(pid, slot);
        self.renew_shortcut(pid);
        Ok(())
    }

    fn renew_shortcut(&self, pid: Pid) {
        let shortcut = Shortcut::of(pid);
        let tenants = self.watched.iter().map(|(&pid, &slot)| (pid, slot as u32));
        self.shortcuts[shortcut as usize]
            .set(tenants.filter(|&(pid, _)| Shortcut::of(pid) == shortcut));
    }

    pub fn forget(&mut self, pid: Pid) {
        if let Some(slot) = self.watched.remove(&pid) {
            self.renew_shortcut(pid);
            let _ = self.index.remove(&pid);
            self.tenants[slot] = None;
            self.free.push(slot);
        }
        if self.watched.is_empty() {
            self.links.clear();
        }
    }

    /// Charges the threads that are running now, which matters for one that never yields.
    pub fn catch_up(&self, probes: &Probes) -> Result<(), Fault> {
        if self.links.is_empty() {
            return Ok(());
        }
        let now = Duration::try_from(clock_gettime(ClockId::Monotonic)).unwrap_or_default();
        for (number, cpu) in self.cpus.iter().enumerate() {
            let lag = now.saturating_sub(Duration::from_nanos(cpu.charged_until.get()));
            if cpu.is_idle.get() == 0
                && lag > MAX_LAG
                && let Err(error) = probes.run_on("catch_up", number)
            {
                if io_cause(&error).and_then(std::io::Error::raw_os_error) != Some(libc::ENXIO) {
                    return Err(Fault::bpf("read a running thread's time", error));
                }
                // It is offline. Its first switch after it returns clears this.
                cpu.is_idle.set(1);
            }
        }
        Ok(())
    }

    /// The totals that have changed since the last call, and the renderers that have gone.
    pub fn changes(&mut self) -> (Vec<(Pid, Totals)>, Vec<Pid>) {
        let (mut changed, mut gone) = (Vec::new(), Vec::new());
        for (slot, tenant) in self.slots.iter().zip(&mut self.tenants) {
            let Some((pid, reported)) = tenant else {
                continue;
            };
            if slot.gone.get() != 0 {
                gone.push(*pid);
            }
            // Nothing else changes unless a thread has run.
            let run = slot.run_ns.get();
            if std::mem::replace(reported, run) != run {
                changed.push((*pid, totals(slot)));
            }
        }
        (changed, gone)
    }
}

pub fn totals(slot: &Slot) -> Totals {
    Totals {
        run: Duration::from_micros(slot.run_ns.get() / 1000),
        switches: slot.switches.get(),
        wakeups: slot.wakeups.get(),
        threads_born: slot.threads_born.get(),
    }
}
