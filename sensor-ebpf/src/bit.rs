//! Conditions that are computed without a jump.
//!
//! BPF can compare only by jumping, and the kernel's verifier follows every combination of jumps
//! for each of a sample's 200 words. With `bool`, Linux 6.1 gives up on the sampler.

use core::ops::{BitAnd, BitOr, Not, Range};

#[derive(Clone, Copy)]
pub struct Bit(u64);

impl Bit {
    #[inline(always)]
    fn sign(value: u64) -> Self {
        Self(opaque(opaque(value) >> 63))
    }

    #[inline(always)]
    pub fn zero(value: u64) -> Self {
        Self::sign(!value & value.wrapping_sub(1))
    }

    #[inline(always)]
    pub fn within(value: u32, range: Range<u32>) -> Self {
        let offset = u64::from(value.wrapping_sub(range.start));
        Self::sign(offset.wrapping_sub((range.end - range.start).into()))
    }

    #[inline(always)]
    pub fn is_set(self) -> bool {
        opaque(self.0) != 0
    }
}

impl BitAnd for Bit {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Bit {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Bit {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Keeps the compiler from turning the arithmetic back into a comparison.
#[cfg(target_arch = "bpf")]
#[expect(unsafe_code, reason = "`black_box` would go through memory")]
#[inline(always)]
fn opaque(mut value: u64) -> u64 {
    // SAFETY: it is no instruction at all.
    unsafe { core::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack)) };
    value
}

#[cfg(not(target_arch = "bpf"))]
fn opaque(value: u64) -> u64 {
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bit_agrees_with_the_comparison_at_every_edge() {
        for value in [0, 1, 8, 9, 23, 24, 1 << 31, u32::MAX] {
            assert_eq!(Bit::within(value, 9..24).is_set(), (9..24).contains(&value));
        }
        for value in [0, 1, 1 << 63, u64::MAX] {
            assert_eq!(Bit::zero(value).is_set(), value == 0);
        }
    }
}
