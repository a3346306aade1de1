//! Compares two readings of the same memory, taken a sample apart.
//!
//! A hash replaces its whole state with other random bits thousands of times in that while. Other
//! programs leave random data alone, or change counters, pointers and floating-point numbers.

use bytemuck::{Pod, Zeroable};

use crate::{
    bit::Bit,
    value::{is_address, is_double, is_random_double, looks_random},
};

pub const LINE_WORDS: usize = 8;
pub type Line = [u64; LINE_WORDS];

/// How many words of a line changed in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Change {
    /// From one random value to another.
    pub scrambled: u8,
    /// From one byte to a distant one, where each byte has a word to itself, as in a script's array.
    pub bytes: u8,
    pub plain: u8,
}

impl Change {
    #[inline(always)]
    pub fn add(&mut self, old: u64, new: u64) {
        if old == new {
        } else if is_scrambled(old, new) {
            self.scrambled += 1;
        } else if (holds_bytes(old) & holds_bytes(new) & !Bit::zero((old ^ new) & 0xf0)).is_set() {
            self.bytes += 1;
        } else {
            self.plain += 1;
        }
    }
}

#[inline(always)]
fn is_scrambled(old: u64, new: u64) -> bool {
    let flipped = old ^ new;
    if (is_random_double(old) & is_random_double(new)).is_set() {
        return (flipped >> 44) as u8 != 0;
    }
    let half = |shift: u32| {
        (flipped >> shift) as u32 >> 28 != 0
            && (is_noise((old >> shift) as u32) & is_noise((new >> shift) as u32)).is_set()
    };
    (is_integer(old) & is_integer(new)).is_set() && (half(0) || half(32))
}

/// Neither a floating-point number nor a pointer, bare or boxed in a NaN.
#[inline(always)]
fn is_integer(word: u64) -> Bit {
    let high = word >> 32;
    let is_boxed_pointer =
        Bit::within(high as u32, 0xfff8_0000..u32::MAX) & !Bit::zero(high & 0x7fff);
    !(is_double(word) | is_address(word) | is_boxed_pointer)
}

/// Random, and unlike text or a single-precision number of ordinary size.
#[inline(always)]
fn is_noise(half: u32) -> Bit {
    let is_float = Bit::within((half >> 27) & 15, 7..9);
    looks_random(half) & !Bit::zero((half & 0x8080_8080).into()) & !is_float
}

/// Chromium holds two doubled integers in a word, and Firefox boxes one.
#[inline(always)]
fn holds_bytes(word: u64) -> Bit {
    Bit::zero(word & 0xffff_fe00_ffff_fe00) | Bit::zero(word >> 8 ^ 0x00ff_f880_0000_0000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(old: u64, new: u64) -> [u8; 3] {
        let mut change = Change::default();
        change.add(old, new);
        bytemuck::cast(change)
    }

    #[test]
    fn a_hash_state_is_scrambled_however_an_engine_holds_it() {
        let (old, new) = (0x6a09_e667_u32, 0xa54f_f53a_u32);
        let forms: [fn(u32) -> u64; 4] = [
            u64::from,
            |word| u64::from(word) << 32 | u64::from(word.swap_bytes()),
            |word| 0xfff8_8000 << 32 | u64::from(word),
            |word| f64::from(word).to_bits(),
        ];
        for form in forms {
            assert_eq!(change(form(old), form(new)), [1, 0, 0], "{:x}", form(old));
        }
        assert_eq!(change(old.into(), old.into()), [0, 0, 0]);
    }

    #[test]
    fn ordinary_values_change_plainly() {
        let floats = |first: f32, second: f32| bytemuck::cast([first, second]);
        for (old, new) in [
            (0x6a09_e667, 0x6a0b_1234),
            (0x7f3a_9c51_e2d0, 0x7f3a_25b3_96a8),
            (0xfffe_3a12_9c51_e2d0, 0xfffe_3a12_25b3_96a8),
            (0.1_f64.to_bits(), (-7.3_f64).to_bits()),
            (floats(0.1, 2.7), floats(-7.3, -0.6)),
            (bytemuck::cast(*b"some jam"), bytemuck::cast(*b"AND 2 GO")),
        ] {
            assert_eq!(change(old, new), [0, 0, 1], "{old:x}");
        }
    }

    #[test]
    fn bytes_in_a_script_array_are_told_from_a_counter() {
        assert_eq!(change(0x1a2_0000_0036, 0x58_0000_01c4), [0, 1, 0]);
        assert_eq!(
            change(0xfff8_8000_0000_001b, 0xfff8_8000_0000_00e2),
            [0, 1, 0]
        );
        assert_eq!(change(4, 5), [0, 0, 1]);
    }
}
