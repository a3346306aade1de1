//! Arms bursts of sampling, and turns their samples into profiles.

use std::{
    io,
    os::fd::AsFd,
    time::{Duration, Instant},
};

use aya::{
    maps::{Array, MapData},
    programs::ProgramFd,
};
use minerguard_ebpf::{MAX_BURSTS, Memory, Sample, Slot};
use perf_event::{Builder, events::Software};

use super::{
    counters::{Counting, ThreadEvents},
    host::Fault,
    probes::Probes,
    process,
    ring::Ring,
    scheduler::totals,
    x86_64::decode,
};
use crate::{
    profile::Profile,
    snapshot::{Burst, Length, Pid, Totals, recordable},
    sys,
};

/// Of a thread's own CPU time, so throttling changes how long a burst takes and not what it sees.
/// It is not round, to stay out of step with timers.
const PERIOD: Duration = Duration::from_nanos(1_003_009);
/// Long enough for a renderer at 2% of a core to fill a burst.
const TIMEOUT: Duration = Duration::from_secs(10);

const MEMORY_BYTES: usize = size_of::<Memory>();

struct Armed {
    pid: Pid,
    length: Length,
    started: Instant,
    totals: Totals,
    profile: Profile,
    /// A glance goes without.
    counting: Option<Counting>,
    timers: ThreadEvents,
}

pub struct Sampler {
    program: ProgramFd,
    memories: Array<MapData, [u8; MEMORY_BYTES]>,
    pub samples: Ring,
    /// By the burst's index in the kernel.
    armed: Vec<Option<Box<Armed>>>,
    with_hardware: bool,
}

impl Sampler {
    pub fn new(probes: &mut Probes, with_hardware: bool) -> Result<Self, Fault> {
        Ok(Self {
            program: probes.program("sample")?,
            memories: probes.take("MEMORIES")?,
            samples: Ring::take(probes, "SAMPLES")?,
            armed: (0..MAX_BURSTS).map(|_| None).collect(),
            with_hardware,
        })
    }

    pub fn armed(&self) -> impl Iterator<Item = Pid> {
        self.armed.iter().flatten().map(|armed| armed.pid)
    }

    fn timers(&self, threads: &[Pid]) -> io::Result<ThreadEvents> {
        let timers = ThreadEvents::open(threads, || {
            let mut timer = Builder::new().kind(Software::TASK_CLOCK);
            timer
                .sample_period(PERIOD.as_nanos() as u64)
                .include_kernel();
            timer
        })?;
        timers
            .iter()
            .try_for_each(|timer| sys::run_on_samples(timer, self.program.as_fd()))?;
        Ok(timers)
    }

    /// Checks that a burst could be armed now.
    pub fn check(&self) -> Result<(), Fault> {
        self.timers(&[0])
            .map(drop)
            .map_err(|error| Fault::perf("start a sampling timer", &error))
    }

    /// Does nothing if the process has ended, or if every burst is in use.
    pub fn arm(&mut self, pid: Pid, slot: &Slot, length: Length) -> Result<(), Fault> {
        let Some(index) = self.armed.iter().position(Option::is_none) else {
            return Ok(());
        };
        let failed = |error| Fault::perf(&format!("sample process {pid}"), &error);
        let threads = match process::threads(pid) {
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => {
                return Ok(());
            }
            threads => threads.map_err(failed)?,
        };
        let timers = self.timers(&threads).map_err(failed)?;
        self.armed[index] = Some(Box::new(Armed {
            pid,
            length,
            counting: length
                .is_window()
                .then(|| Counting::start(&threads, self.with_hardware)),
            started: Instant::now(),
            totals: totals(slot),
            profile: Profile::default(),
            timers,
        }));
        slot.arm(index as u8, length.samples());
        Ok(())
    }

    /// Moves the samples that have arrived into their profiles.
    pub fn drain(&mut self) {
        self.samples.drain(|bytes| {
            if let Ok(sample) = bytemuck::try_from_bytes::<Sample>(bytes)
                && let Some(Some(armed)) = self.armed.get_mut(usize::from(sample.burst))
            {
                let code = if sample.has_code != 0 {
                    &sample.code[..]
                } else {
                    &[]
                };
                armed.profile.add(sample, decode(code));
            }
        });
    }

    pub fn is_over(&self, pid: Pid, slot: &Slot) -> bool {
        let timed_out = |armed: &Armed| armed.pid == pid && armed.started.elapsed() >= TIMEOUT;
        slot.burst_is_complete() || self.armed.iter().flatten().any(|armed| timed_out(armed))
    }

    /// Ends the process's burst, if it has one, with whatever that has gathered.
    pub fn disarm(&mut self, pid: Pid, slot: &Slot) -> Option<Burst> {
        let index = usize::from(slot.burst()?);
        slot.disarm();
        // Closing the timers waits for a sample in progress, so none is left for the next burst.
        self.armed.get_mut(index)?.as_mut()?.timers.close();
        self.drain();
        // An update of an array fails only for an index outside it.
        let _ = self.memories.set(index as u32, &[0; MEMORY_BYTES], 0);
        let mut armed = self.armed[index].take()?;
        armed.profile.kernel_samples = slot.kernel_samples.get() as u32;
        Some(Burst {
            pid,
            length: armed.length,
            span: recordable(armed.started.elapsed()),
            totals: totals(slot).since(armed.totals),
            profile: armed.profile,
            counters: armed.counting.map_or_default(Counting::finish),
        })
    }
}
