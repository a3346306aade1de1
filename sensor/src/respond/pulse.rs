//! Throttles a frozen cgroup by thawing it in pulses. That needs no `cpu` controller, so it works
//! on hybrid hosts, and leaves systemd nothing to undo.

use std::{
    io,
    time::{Duration, Instant},
};

use super::cgroup::Cgroup;
use crate::timer::Timer;

/// From one pulse to the next, unless an earlier one is still to be paid for.
const PERIOD: Duration = Duration::from_millis(500);
const SHORTEST_PULSE: Duration = Duration::from_micros(200);

/// Holds `cgroup` to `share` of a core. It returns only when the cgroup cannot be used any more.
pub async fn run(cgroup: Cgroup, share: f32) -> io::Result<()> {
    let timer = Timer::new()?;
    let usage = || {
        cgroup
            .value("cpu.stat", "usage_usec")
            .map(Duration::from_micros)
    };
    let allowance = PERIOD.mul_f32(share);
    let (mut pulse, mut paid_for, mut next) = (allowance, usage()?, Instant::now() + PERIOD);
    loop {
        timer
            .sleep(next.saturating_duration_since(Instant::now()))
            .await?;
        let began = Instant::now();
        cgroup.set_frozen(false)?;
        timer.sleep(pulse).await?;
        cgroup.set_frozen(true)?;
        // What its threads use on their way into the freezer is counted with the next pulse.
        let total = usage()?;
        let used = total.saturating_sub(std::mem::replace(&mut paid_for, total));
        next = began + PERIOD.max(used.div_f32(share));
        // Many threads get shorter pulses, and not longer freezes.
        let cores = used.div_duration_f32(began.elapsed()).max(1.0);
        pulse = allowance.div_f32(cores).max(SHORTEST_PULSE);
    }
}
