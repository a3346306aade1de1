//! Choices that look random and depend only on a key, so that a new page renames no other's runs.

/// FNV-1a, and then SplitMix64's finaliser, because FNV's low bits are poorly mixed.
pub fn hash(key: &str) -> u64 {
    let mut hash = key.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    hash = (hash ^ (hash >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    hash = (hash ^ (hash >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    hash ^ (hash >> 31)
}

/// There must be at least one option.
pub fn pick<T: Clone>(key: &str, options: &[T]) -> T {
    options[(hash(key) % options.len() as u64) as usize].clone()
}

pub fn one_in(key: &str, odds: u64) -> bool {
    hash(key).is_multiple_of(odds)
}

pub fn between(key: &str, low: u64, high: u64) -> u64 {
    low + hash(key) % (high - low + 1)
}
