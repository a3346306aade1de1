//! Counts processor and kernel events in a process's user code, through perf.

use std::io;

use perf_event::{
    Builder, CountAndTime, Counter,
    events::{Event, Hardware, Software},
};

use crate::snapshot::{Counters, Pid};

const HARDWARE: [Hardware; 4] = [
    Hardware::CPU_CYCLES,
    Hardware::INSTRUCTIONS,
    Hardware::BRANCH_MISSES,
    Hardware::CACHE_MISSES,
];

/// Scaling up from less than this share of the time is a guess.
const MIN_RUNNING_SHARE: f64 = 0.1;
/// No processor runs at 10 GHz or retires 20 instructions a cycle, but guests' counters claim to.
const MAX_CYCLES_PER_NS: u64 = 10;
const MAX_INSTRUCTIONS_PER_CYCLE: u64 = 20;

/// One event, on each thread of a process and on every thread that those start.
pub struct ThreadEvents(Vec<Counter>);

impl ThreadEvents {
    /// Passes over threads that have ended.
    pub fn open(threads: &[Pid], event: impl Fn() -> Builder<'static>) -> io::Result<Self> {
        let mut events = Vec::with_capacity(threads.len());
        for &thread in threads {
            let mut builder = event().observe_pid(thread as i32);
            builder.inherit(true).enabled(true);
            match builder.build() {
                Ok(event) => events.push(event),
                Err(error) if error.raw_os_error() == Some(libc::ESRCH) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self(events))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Counter> {
        self.0.iter()
    }

    pub fn close(&mut self) {
        self.0.clear();
    }

    fn read(&mut self) -> Option<CountAndTime> {
        let mut sum = CountAndTime {
            count: 0,
            time_enabled: 0,
            time_running: 0,
        };
        for event in &mut self.0 {
            let reading = event.read_count_and_time().ok()?;
            sum.count = sum.count.saturating_add(reading.count);
            sum.time_enabled += reading.time_enabled;
            sum.time_running += reading.time_running;
        }
        Some(sum)
    }
}

fn open(threads: &[Pid], event: impl Into<Event> + Copy) -> io::Result<ThreadEvents> {
    // Neither pinned nor grouped, so that the kernel shares the PMU with its other users.
    ThreadEvents::open(threads, || Builder::new().kind(event))
}

/// Tries the hardware counters on the calling thread.
pub fn try_hardware() -> io::Result<()> {
    open(&[0], Hardware::INSTRUCTIONS).map(drop)
}

/// Tries the software counters on the calling thread.
pub fn try_software() -> io::Result<()> {
    open(&[0], Software::PAGE_FAULTS).map(drop)
}

/// Counters that are running. One that could not be opened reads as missing.
pub struct Counting {
    hardware: [Option<ThreadEvents>; 4],
    page_faults: Option<ThreadEvents>,
}

impl Counting {
    pub fn start(threads: &[Pid], with_hardware: bool) -> Self {
        Self {
            hardware: HARDWARE.map(|event| with_hardware.then(|| open(threads, event).ok())?),
            page_faults: open(threads, Software::PAGE_FAULTS).ok(),
        }
    }

    pub fn finish(self) -> Counters {
        let read = |events: Option<ThreadEvents>| events?.read();
        counters(self.hardware.map(read), read(self.page_faults))
    }
}

fn counters(hardware: [Option<CountAndTime>; 4], page_faults: Option<CountAndTime>) -> Counters {
    let enabled_ns = hardware[0].as_ref().map_or(0, |cycles| cycles.time_enabled);
    // Running code always moves a working hardware counter, so zero is no reading.
    let [cycles, instructions, branch_misses, cache_misses] =
        hardware.map(|reading| scaled(reading?).filter(|&count| count > 0));
    let cycles = cycles.filter(|cycles| cycles / MAX_CYCLES_PER_NS <= enabled_ns);
    let instructions = instructions
        .filter(|count| cycles.is_none_or(|cycles| count / MAX_INSTRUCTIONS_PER_CYCLE <= cycles));
    let page_faults = page_faults.and_then(scaled);
    Counters {
        cycles,
        instructions,
        branch_misses,
        cache_misses,
        page_faults,
    }
}

/// What the count would be had the event not shared its counter with others.
fn scaled(reading: CountAndTime) -> Option<u64> {
    let share = reading.time_running as f64 / reading.time_enabled as f64;
    (share >= MIN_RUNNING_SHARE).then(|| (reading.count as f64 / share).round() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(count: u64, time_running: u64) -> Option<CountAndTime> {
        Some(CountAndTime {
            count,
            time_enabled: 1000,
            time_running,
        })
    }

    #[test]
    fn a_multiplexed_count_is_scaled_and_one_that_barely_ran_is_missing() {
        let hardware = [
            reading(1500, 500),
            reading(900, 250),
            reading(1, 20),
            reading(0, 0),
        ];
        let expected = Counters {
            cycles: Some(3000),
            instructions: Some(3600),
            page_faults: Some(0),
            ..Counters::default()
        };
        assert_eq!(counters(hardware, reading(0, 1000)), expected);
    }

    #[test]
    fn zero_and_impossible_hardware_counts_are_missing() {
        let hardware = [reading(1 << 47, 1000), reading(0, 1000), None, None];
        assert_eq!(counters(hardware, None), Counters::default());
        let hardware = [reading(3000, 1000), reading(1 << 47, 1000), None, None];
        assert_eq!(counters(hardware, None).instructions, None);
    }
}
