//! Sorts machine words into kinds, so that only counts of them need to leave the kernel.
//!
//! A hash keeps producing random words that were never seen before. Pointers and constants look
//! random too, but they repeat or stay close together.

use crate::bit::Bit;

pub const KINDS: usize = 8;
const SEEN_BYTES: usize = 8192;

/// What a word looks like. Every kind after `Repeated` is new to its burst.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// Within 65,536 of zero.
    Small,
    /// Equal or close to a word seen earlier in the burst.
    Repeated,
    /// Large, but with too regular a pattern of bits to be random.
    Patterned,
    Address,
    /// A floating-point number with a fraction.
    Fraction,
    /// A 32-bit integer held as a floating-point number, as JavaScript does past 31 bits.
    RandomDouble,
    Random32,
    Random64,
}

/// The words that a burst has met, as a Bloom filter with one hash.
#[repr(transparent)]
pub struct Seen(pub [u8; SEEN_BYTES]);

impl Seen {
    /// Adds `key`, and tells whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, key: u64) -> bool {
        let hash = (key ^ (key >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
        let byte = &mut self.0[(hash >> 3) as usize % SEEN_BYTES];
        let bit = 1 << (hash & 7);
        let is_new = *byte & bit == 0;
        *byte |= bit;
        is_new
    }

    /// Adds `word`, and tells what kind it is.
    #[inline(always)]
    pub fn classify(&mut self, word: u64) -> Kind {
        let (high, low) = ((word >> 32) as u32, word as u32);
        // Only the top of a 32-bit word or an address is compared, so a moving index is not new.
        let (kind, key) = if is_double(word).is_set() {
            if is_random_double(word).is_set() {
                (Kind::RandomDouble, word >> 34)
            } else {
                (Kind::Fraction, word)
            }
        } else if looks_random(high).is_set() {
            if word & 0x8080_8080_8080_8080 == 0 {
                // Text has the bit counts of random data.
                (Kind::Patterned, word >> 14)
            } else if looks_random(low).is_set() {
                (Kind::Random64, word >> 14)
            } else {
                (Kind::Random32, u64::from(high >> 14))
            }
        } else if is_address(word).is_set() {
            (Kind::Address, word >> 16)
        } else if low.wrapping_add(1 << 16) < 1 << 17 {
            return Kind::Small;
        } else if looks_random(low).is_set() {
            (Kind::Random32, u64::from(low >> 14))
        } else {
            (Kind::Patterned, word >> 14)
        };
        if self.insert(key) {
            kind
        } else {
            Kind::Repeated
        }
    }
}

/// Whether `word` is a floating-point number of ordinary size.
#[inline(always)]
pub fn is_double(word: u64) -> Bit {
    Bit::within((word >> 52) as u32 & 0x7ff, 1023 - 40..1023 + 56)
}

/// Whether `word` is a floating-point number that holds an integer of 25 to 33 bits.
#[inline(always)]
pub fn is_random_double(word: u64) -> Bit {
    Bit::within((word >> 52) as u32 & 0x7ff, 1023 + 24..1023 + 33) & Bit::zero(word << 44)
}

/// Whether `word` is in the part of user space where heaps and stacks are.
#[inline(always)]
pub fn is_address(word: u64) -> Bit {
    Bit::within((word >> 32) as u32, 1..0x8000)
}

/// Whether `word` is far from zero, with about half of its bits set and half of them changing.
/// About 98% of uniformly random words pass.
#[inline(always)]
pub fn looks_random(word: u32) -> Bit {
    let balanced = |bits: u32| Bit::within(bits.count_ones(), 9..24);
    !Bit::within(word.wrapping_add(1 << 24), 0..1 << 25)
        & balanced(word)
        & balanced(word ^ (word >> 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind(word: u64) -> Kind {
        Seen([0; SEEN_BYTES]).classify(word)
    }

    #[test]
    fn words_are_sorted_by_what_they_look_like() {
        assert_eq!(kind(7), Kind::Small);
        assert_eq!(kind(-7_i64 as u64), Kind::Small);
        assert_eq!(kind(0x0f00_0000), Kind::Patterned);
        assert_eq!(kind(u64::from_le_bytes(*b"some jam")), Kind::Patterned);
        assert_eq!(kind(0x7f3a_9c51_e2d0), Kind::Address);
        assert_eq!(kind(0.1_f64.to_bits()), Kind::Fraction);
        assert_eq!(
            kind(f64::from(0xbb67_ae85_u32).to_bits()),
            Kind::RandomDouble
        );
        assert_eq!(kind(0x6a09_e667), Kind::Random32);
        assert_eq!(kind(0x6a09_e667_f3bc_c908), Kind::Random64);
    }

    #[test]
    fn an_integer_boxed_by_firefox_is_read_as_its_payload() {
        assert_eq!(kind(0xfff8_8000_6a09_e667), Kind::Random32);
        assert_eq!(kind(0xfff8_8000_0000_0007), Kind::Small);
    }

    #[test]
    fn constants_and_moving_pointers_are_not_new() {
        let mut seen = Seen([0; SEEN_BYTES]);
        for first in [0x6a09_e667, 0x7f3a_9c51_0000] {
            assert_ne!(seen.classify(first), Kind::Repeated);
            assert_eq!(seen.classify(first), Kind::Repeated);
            assert_eq!(seen.classify(first + 64), Kind::Repeated);
        }
    }
}
