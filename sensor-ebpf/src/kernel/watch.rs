//! Reads the memory that a sample finds in use, and at the next sample sees how it has changed.

use minerguard_ebpf::{
    Place, STACK_LINES, Sample, Watch,
    change::{Change, LINE_WORDS, Line},
    value::is_address,
};

use crate::{sampler::read_user, x86_64::Registers};

const LINE_BYTES: u64 = size_of::<Line>() as u64;

#[inline(always)]
pub fn compare(watch: &Watch, sample: &mut Sample) {
    for (place, change) in watch.places.iter().zip(&mut sample.changes) {
        compare_place(place, change);
    }
}

#[inline(never)]
fn compare_place(place: &Place, change: &mut Change) {
    let mut now = [0; LINE_WORDS];
    if place.address != 0 && read_user(place.address, &mut now) {
        for (&old, &new) in place.words.iter().zip(&now) {
            compare_word(old, new, change);
        }
    }
}

#[inline(never)]
fn compare_word(old: u64, new: u64, change: &mut Change) {
    change.add(old, new);
}

/// Watches the top of the stack, and the line that each register leads to.
#[inline(always)]
pub fn aim(watch: &mut Watch, stack: u64, registers: &Registers) {
    let (on_stack, elsewhere) = watch.places.split_at_mut(STACK_LINES);
    let mut address = stack;
    for place in on_stack {
        remember(place, address);
        address += LINE_BYTES;
    }
    watch.heap = 0;
    for &word in registers {
        consider_as_heap(word, &mut watch.heap);
    }
    for (place, &word) in elsewhere.iter_mut().zip(registers) {
        follow(place, word, watch.heap, stack);
    }
}

/// WebAssembly, and Chromium's scripts, address memory by offsets from a register that holds the
/// start of their heap. It is the highest round address, and Chromium's are multiples of 4 GiB.
#[inline(never)]
fn consider_as_heap(word: u64, heap: &mut u64) {
    let rank = |address: u64| address | u64::from(address as u32 == 0) << 62;
    if is_address(word).is_set()
        && word.is_multiple_of(4096)
        && (*heap == 0 || rank(word) > rank(*heap))
    {
        *heap = word;
    }
}

#[inline(never)]
fn follow(place: &mut Place, word: u64, heap: u64, stack: u64) {
    let is_offset = (256..1 << 30).contains(&word);
    // JavaScript engines tag a pointer in its lowest bits.
    let address = if is_offset { heap + word } else { word } & !3;
    if is_address(address).is_set()
        && address.wrapping_sub(stack) >= STACK_LINES as u64 * LINE_BYTES
    {
        remember(place, address);
    } else {
        place.address = 0;
    }
}

#[inline(always)]
fn remember(place: &mut Place, address: u64) {
    place.address = address;
    if !read_user(address, &mut place.words) {
        place.address = 0;
    }
}
