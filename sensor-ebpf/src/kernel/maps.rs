//! The maps that more than one program uses.

use core::intrinsics::{AtomicOrdering, atomic_xadd};

use aya_ebpf::{
    bindings::BPF_F_MMAPABLE,
    helpers::bpf_get_current_pid_tgid,
    macros::map,
    maps::{Array, HashMap},
};
use minerguard_ebpf::{MAX_RENDERERS, Shared, Shortcut, Slot, Tallies};

/// Each watched process's index in `SLOTS`.
#[map]
static WATCHED: HashMap<u32, u32> = HashMap::with_max_entries(MAX_RENDERERS, 0);

/// Switches come too seldom to keep a hash map's code and buckets in the cache.
#[map]
static SHORTCUTS: Array<Shortcut> = Array::with_max_entries(MAX_RENDERERS, BPF_F_MMAPABLE);

#[map]
pub static SLOTS: Array<Slot> = Array::with_max_entries(MAX_RENDERERS, BPF_F_MMAPABLE);

#[map]
pub static TALLIES: Array<Tallies> = Array::with_max_entries(1, BPF_F_MMAPABLE);

#[inline(always)]
pub fn current_process() -> u32 {
    (bpf_get_current_pid_tgid() >> 32) as u32
}

#[inline(always)]
pub fn watched(process: u32) -> Option<(u32, &'static Slot)> {
    if process == 0 {
        return None;
    }
    // SAFETY: the map is preallocated, so the value stays readable even if it is removed meanwhile.
    let search = || unsafe { WATCHED.get(&process) }.copied();
    let index = SHORTCUTS
        .get(Shortcut::of(process))?
        .slot(process, search)?;
    let slot = SLOTS.get(index)?;
    // Its ID may have a new owner.
    (slot.gone.get() == 0).then_some((index, slot))
}

/// Adds to a total that other CPUs add to as well.
#[inline(always)]
pub fn add(total: &Shared, amount: u64) {
    // SAFETY: the pointer comes from an atomic, so it is valid and aligned.
    unsafe { atomic_xadd::<u64, u64, { AtomicOrdering::Relaxed }>(total.0.as_ptr(), amount) };
}
