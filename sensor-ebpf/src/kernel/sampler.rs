//! Takes one sample of an armed renderer: the code that it is running, and counts of what its
//! registers hold and point at, and of what is on top of its stack.

use aya_ebpf::{
    bindings::{BPF_F_WRONLY, BPF_RB_AVAIL_DATA, BPF_RB_FORCE_WAKEUP, BPF_RB_NO_WAKEUP},
    helpers::generated::bpf_probe_read_user,
    macros::{map, perf_event},
    maps::{Array, RingBuf},
    programs::PerfEventContext,
};
use bytemuck::{Pod, Zeroable};
use minerguard_ebpf::{
    MAX_BURSTS, Sample,
    value::{KINDS, Seen, is_address},
};

use crate::{
    maps::{LOSSES, add, current_process, watched},
    x86_64::{GENERAL_REGISTERS, copy_general_registers, user_pointers},
};

const RING_BYTES: u32 = 256 << 10;
const STACK_WORDS: usize = 32;
const POINTEE_WORDS: usize = 4;

/// Keep code addresses apart from data, and lines from pages, in a burst's filter.
const LINE: u64 = 1 << 62;
const PAGE: u64 = 1 << 61;

#[map]
static SAMPLES: RingBuf = RingBuf::with_byte_size(RING_BYTES, 0);

/// Derived from register values, so the sensor may clear it but cannot read it.
#[map]
static SEEN: Array<Seen> = Array::with_max_entries(MAX_BURSTS, BPF_F_WRONLY);

/// Always returns zero, which keeps perf from recording a sample of its own.
#[perf_event]
fn sample(ctx: PerfEventContext) -> u32 {
    take(&ctx);
    0
}

#[inline(always)]
fn take(ctx: &PerfEventContext) -> Option<()> {
    let (_, slot) = watched(current_process())?;
    let burst = slot.burst.get().checked_sub(1)?;
    if slot.burst_is_complete() {
        return None;
    }
    let Some((code, stack)) = user_pointers(ctx) else {
        add(&slot.kernel_samples, 1);
        return None;
    };
    // SAFETY: the value is plain bytes. Two CPUs may race on one, which loses a bit at worst.
    let seen = unsafe { &mut *SEEN.get_ptr_mut(burst as u32)? };
    let Some(mut entry) = SAMPLES.reserve::<Sample>(0) else {
        add(&LOSSES.get(0)?.samples, 1);
        return None;
    };
    let sample = entry.write(Sample::zeroed());
    sample.burst = burst as u8;
    sample.has_code = read_user(code, &mut sample.code).into();
    sample.new_line = seen.insert(LINE | code >> 6).into();
    sample.new_page = seen.insert(PAGE | code >> 12).into();

    let mut words = [0; STACK_WORDS];
    copy_general_registers(ctx, &mut words);
    count(&words[..GENERAL_REGISTERS], seen, &mut sample.registers);
    for &word in &words[..GENERAL_REGISTERS] {
        count_pointees(word, seen, &mut sample.pointees);
    }
    if read_user(stack, &mut words) {
        count(&words, seen, &mut sample.stack);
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

#[inline(always)]
fn count_pointees(word: u64, seen: &mut Seen, counts: &mut [u8; KINDS]) {
    let mut pointees = [0; POINTEE_WORDS];
    // JavaScript engines tag a pointer in its lowest bits.
    if is_address(word) && read_user(word & !3, &mut pointees) {
        count(&pointees, seen, counts);
    }
}

#[inline(never)]
fn count_one(word: u64, seen: &mut Seen, counts: &mut [u8; KINDS]) {
    counts[seen.classify(word) as usize] += 1;
}

#[inline(always)]
fn read_user<T: Pod>(address: u64, into: &mut T) -> bool {
    let size = size_of::<T>() as u32;
    // SAFETY: `into` has room for `size` bytes of any value, and a bad address gives an error.
    unsafe { bpf_probe_read_user(core::ptr::from_mut(into).cast(), size, address as _) == 0 }
}
