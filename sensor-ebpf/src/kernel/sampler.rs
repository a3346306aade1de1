//! Takes one sample of an armed renderer: the code that it is running, counts of what its registers
//! and stack hold, and counts of how its memory changes.

use aya_ebpf::{
    bindings::{BPF_F_WRONLY, BPF_RB_AVAIL_DATA, BPF_RB_FORCE_WAKEUP, BPF_RB_NO_WAKEUP},
    helpers::{bpf_get_current_pid_tgid, generated::bpf_probe_read_user},
    macros::{map, perf_event},
    maps::{Array, RingBuf},
    programs::PerfEventContext,
};
use bytemuck::{Pod, Zeroable};
use minerguard_ebpf::{
    MAX_BURSTS, Memory, Sample, Slot, Watch,
    value::{KINDS, Seen},
};

use crate::{
    maps::{TALLIES, add, current_process, watched},
    watch,
    x86_64::{general_registers, suit_long_copy, user_pointers},
};

const RING_BYTES: u32 = 256 << 10;
/// Lines of the stack whose words are sorted into kinds.
const SORTED_LINES: usize = 4;

/// Keep code addresses apart from data, and lines from pages, in a burst's filter.
const LINE: u64 = 1 << 62;
const PAGE: u64 = 1 << 61;

#[map]
static SAMPLES: RingBuf = RingBuf::with_byte_size(RING_BYTES, 0);

#[map]
static MEMORIES: Array<Memory> = Array::with_max_entries(MAX_BURSTS, BPF_F_WRONLY);

/// Always returns zero, which keeps perf from recording a sample of its own.
#[perf_event]
fn sample(ctx: PerfEventContext) -> u32 {
    take(&ctx);
    0
}

#[inline(always)]
fn take(ctx: &PerfEventContext) -> Option<()> {
    let (_, slot) = watched(current_process())?;
    let burst = slot.burst()?;
    if slot.burst_is_complete() {
        return None;
    }
    let Some((code, stack)) = user_pointers(ctx) else {
        add(&slot.kernel_samples, 1);
        if slot.burst_is_complete() {
            // It is no sample, and only wakes the sensor.
            let _ = SAMPLES.output(&0_u8, BPF_RB_FORCE_WAKEUP.into());
        }
        return None;
    };
    // SAFETY: the value is plain bytes. Two CPUs may race on the filter, which loses a bit at
    // worst, and only one at a time goes on to use a watch.
    let Memory { seen, watches } = unsafe { &mut *MEMORIES.get_ptr_mut(burst.into())? };
    let watch = &mut watches[bpf_get_current_pid_tgid() as usize % watches.len()];
    add(&watch.users, 1);
    if watch.users.get() == 1 {
        if watch.is_aimed == 0 {
            watch.is_aimed = 1;
            watch::aim(watch, stack, &general_registers(ctx));
        } else {
            report(ctx, (code, stack), slot, seen, watch);
        }
    }
    add(&watch.users, 1_u64.wrapping_neg());
    Some(())
}

#[inline(always)]
fn report(
    ctx: &PerfEventContext,
    (code, stack): (u64, u64),
    slot: &Slot,
    seen: &mut Seen,
    watch: &mut Watch,
) -> Option<()> {
    let burst = slot.burst()?;
    let Some(mut entry) = SAMPLES.reserve::<Sample>(0) else {
        add(&TALLIES.get(0)?.lost_samples, 1);
        return None;
    };
    let sample = entry.write(Sample::zeroed());
    sample.burst = burst;
    sample.has_code = read_user(code, &mut sample.code).into();
    sample.new_line = seen.insert(LINE | code >> 6).into();
    sample.new_page = seen.insert(PAGE | code >> 12).into();

    let registers = general_registers(ctx);
    sample.suits_long_copy = suit_long_copy(&registers).into();
    watch::compare(watch, sample);
    watch::aim(watch, stack, &registers);
    count(&registers, seen, &mut sample.registers);
    for place in &watch.places[..SORTED_LINES] {
        count(&place.words, seen, &mut sample.stack);
    }

    add(&slot.user_samples, 1);
    let half_full = SAMPLES.query(BPF_RB_AVAIL_DATA.into()) > u64::from(RING_BYTES / 2);
    let wake = half_full || slot.burst_is_complete();
    entry.submit(
        if wake {
            BPF_RB_FORCE_WAKEUP
        } else {
            BPF_RB_NO_WAKEUP
        }
        .into(),
    );
    Some(())
}

#[inline(always)]
fn count(words: &[u64], seen: &mut Seen, counts: &mut [u8; KINDS]) {
    for &word in words {
        count_one(word, seen, counts);
    }
}

#[inline(never)]
fn count_one(word: u64, seen: &mut Seen, counts: &mut [u8; KINDS]) {
    counts[seen.classify(word) as usize] += 1;
}

#[inline(always)]
pub fn read_user<T: Pod>(address: u64, into: &mut T) -> bool {
    let size = size_of::<T>() as u32;
    // SAFETY: `into` has room for `size` bytes of any value, and a bad address gives an error.
    unsafe { bpf_probe_read_user(core::ptr::from_mut(into).cast(), size, address as _) == 0 }
}
