//! Decides which processes to examine. All of `/proc` is listed only at the start and after a
//! loss; otherwise the kernel names the few processes that have started a thread.

use aya::{
    maps::{HashMap, MapData},
    programs::raw_trace_point::RawTracePointLink,
};

use super::{host::Fault, probes::Probes, process, ring::Ring};
use crate::snapshot::Pid;

pub struct Discovery {
    candidates: HashMap<MapData, Pid, u8>,
    pub doorbell: Ring,
    _links: [RawTracePointLink; 3],
}

impl Discovery {
    pub fn new(probes: &mut Probes) -> Result<Self, Fault> {
        Ok(Self {
            candidates: probes.take("CANDIDATES")?,
            doorbell: Ring::take(probes, "DOORBELL")?,
            _links: [
                probes.attach("task_started", "task_newtask")?,
                probes.attach("program_ended", "sched_process_exit")?,
                probes.attach("program_ended", "sched_process_exec")?,
            ],
        })
    }

    /// Each one leaves the kernel's queue before it is examined, so that a process which changes
    /// meanwhile is queued again.
    pub fn candidates(&mut self, everyone: bool) -> Result<Vec<Pid>, Fault> {
        let mut queued = Vec::new();
        // The walk starts over whenever its current key is removed, so it needs a bound.
        for pid in self
            .candidates
            .keys()
            .take(4 * minerguard_ebpf::MAX_CANDIDATES as usize)
        {
            queued.push(pid.map_err(|error| Fault::bpf("list new processes", error))?);
        }
        for pid in &queued {
            // The kernel removes a process that ends.
            let _ = self.candidates.remove(pid);
        }
        if everyone {
            return process::all().map_err(|error| Fault::proc("list processes", error));
        }
        Ok(queued)
    }
}
