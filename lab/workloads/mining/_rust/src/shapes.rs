//! Our own miners, which have the shape of an algorithm and not its output.

use std::array::from_fn;
use std::sync::LazyLock;

use blake2::{Blake2b, Blake2b512};
use digest::Digest;
use digest::consts::{U32, U64};
use sha3::{Keccak256, Keccak512, Sha3_256, Sha3_512};

type Hash = digest::Output<Keccak256>;

/// Stands in for a data set of gigabytes: 32 MiB of noise.
static TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut random = Kiss99([1, 2, 3, 4]);
    (0..1 << 23).map(|_| random.next()).collect()
});

/// The row of `N` words that `index` selects.
fn row<const N: usize>(index: u32) -> &'static [u32; N] {
    let rows = TABLE.as_chunks().0;
    &rows[index as usize % rows.len()]
}

fn words<const N: usize>(bytes: &[u8]) -> [u32; N] {
    let words = bytes.as_chunks().0;
    from_fn(|i| u32::from_le_bytes(words[i % words.len()]))
}

fn keccak_of<const N: usize>(words: [u32; N]) -> Hash {
    Keccak256::digest(words.map(u32::to_le_bytes).as_flattened())
}

fn fnv(a: u32, b: u32) -> u32 {
    (a ^ b).wrapping_mul(0x0100_0193)
}

struct Kiss99([u32; 4]);

impl Kiss99 {
    fn next(&mut self) -> u32 {
        let [z, w, shift, linear] = &mut self.0;
        *z = 36969 * (*z & 0xffff) + (*z >> 16);
        *w = 18000 * (*w & 0xffff) + (*w >> 16);
        *shift ^= *shift << 17;
        *shift ^= *shift >> 13;
        *shift ^= *shift << 5;
        *linear = linear.wrapping_mul(69069).wrapping_add(1_234_567);
        ((*z << 16).wrapping_add(*w) ^ *linear).wrapping_add(*shift)
    }
}

/// Sums 32 elements of 256 bits, which BLAKE2b selects, and hashes the sum.
pub fn autolykos(header: &[u8]) -> Hash {
    let hash = |data: &[u8]| Blake2b::<U32>::digest(data);
    let first = row::<8>(words::<1>(&hash(header))[0]).map(u32::to_be_bytes);
    let seed = hash(&[first.as_flattened(), header].concat());
    let mut sum = [0u64; 8];
    for i in 0..32 {
        let index = u32::from_be_bytes(from_fn(|byte| seed[(i + byte) % 32]));
        for (limb, &word) in sum.iter_mut().zip(row::<8>(index)) {
            *limb += u64::from(word);
        }
    }
    let mut carry = 0;
    let limbs = sum.map(|limb| {
        carry = (carry >> 32) + limb;
        (carry as u32).to_be_bytes()
    });
    hash(limbs.as_flattened())
}

/// Wagner's algorithm: sorts the rows and merges those that collide, four times over.
pub fn equihash(header: &[u8]) -> Hash {
    const BITS: u32 = 13;
    const ROWS: u32 = 2 << BITS;
    let prefix = Blake2b512::new_with_prefix(header);
    let mut rows: Vec<u128> = Vec::new();
    for counter in 0..ROWS / 4 {
        let hash = prefix
            .clone()
            .chain_update(counter.to_le_bytes())
            .finalize();
        rows.extend(
            hash.as_chunks()
                .0
                .iter()
                .map(|&row| u128::from_le_bytes(row)),
        );
    }
    let digit = |row: &u128| *row as u32 % (1 << BITS);
    for _ in 0..4 {
        rows.sort_unstable_by_key(digit);
        let mut merged = Vec::with_capacity(rows.len());
        for bucket in rows.chunk_by(|a, b| digit(a) == digit(b)) {
            for (i, a) in bucket.iter().enumerate() {
                merged.extend(bucket[..i].iter().map(|b| (a ^ b) >> BITS));
            }
        }
        merged.retain(|&row| row != 0);
        rows = merged;
    }
    keccak_of([rows.iter().fold(0, |all, &row| all ^ row as u32)])
}

/// Hashimoto: 64 reads of 128 bytes between two Keccak hashes.
pub fn ethash(header: &[u8]) -> Hash {
    let mut mix = words::<32>(&Keccak512::digest(header));
    let seed = mix[0];
    for i in 0..64 {
        let page = row::<32>(fnv(seed ^ i, mix[i as usize % 32]) >> 8);
        mix = from_fn(|at| fnv(mix[at], page[at]));
    }
    keccak_of::<8>(from_fn(|i| mix[4 * i..][..4].iter().copied().fold(0, fnv)))
}

/// A 64 x 64 matrix of nibbles between two Keccak hashes.
pub fn heavyhash(header: &[u8]) -> Hash {
    static MATRIX: LazyLock<[[u16; 64]; 64]> =
        LazyLock::new(|| from_fn(|i| row::<64>(i as u32).map(|word| word as u16 & 15)));
    let mut hash = Sha3_256::digest(header);
    let vector: [u16; 64] = from_fn(|i| u16::from(hash[i / 2] >> (4 - i % 2 * 4)) & 15);
    for (i, cells) in MATRIX.iter().enumerate() {
        let sum: u16 = cells.iter().zip(&vector).map(|(a, b)| a * b).sum();
        hash[i / 2] ^= ((sum >> 10) as u8) << (4 - i % 2 * 4);
    }
    Sha3_256::digest(hash)
}

fn random_math(a: u32, b: u32, choice: u32) -> u32 {
    match choice % 11 {
        0 => a.wrapping_add(b),
        1 => a.wrapping_mul(b),
        2 => ((u64::from(a) * u64::from(b)) >> 32) as u32,
        3 => a.min(b),
        4 => a.rotate_left(b),
        5 => a.rotate_right(b),
        6 => a & b,
        7 => a | b,
        8 => a ^ b,
        9 => a.leading_zeros() + b.leading_zeros(),
        _ => a.count_ones() + b.count_ones(),
    }
}

fn random_merge(a: &mut u32, b: u32, choice: u32) {
    let bits = (choice >> 16) % 31 + 1;
    *a = match choice % 4 {
        0 => a.wrapping_mul(33).wrapping_add(b),
        1 => (*a ^ b).wrapping_mul(33),
        2 => a.rotate_left(bits) ^ b,
        _ => a.rotate_right(bits) ^ b,
    };
}

/// Interprets a random program over 16 lanes of 32 registers, with reads of a cache and a table.
pub fn progpow(header: &[u8]) -> Hash {
    let [a, b, c, d] = words(&Keccak256::digest(header));
    let mut random = Kiss99([a, b, c, d]);
    let mut lanes: [[u32; 32]; 16] = from_fn(|_| from_fn(|_| random.next()));
    let cache = row::<4096>(0);
    for round in 0..64 {
        let page = row::<64>(lanes[round % 16][0]);
        let mut program = Kiss99(words(header));
        for i in 0..18 {
            let [from, to, x, y, z] = from_fn(|_| program.next() as usize % 32);
            let [math, merge] = from_fn(|_| program.next());
            for mix in &mut lanes {
                if i < 11 {
                    let word = cache[mix[from] as usize % cache.len()];
                    random_merge(&mut mix[to], word, math);
                }
                let word = random_math(mix[x], mix[y], math);
                random_merge(&mut mix[z], word, merge);
            }
        }
        for (i, &word) in page.iter().enumerate() {
            random_merge(&mut lanes[i / 4][i % 4], word, i as u32);
        }
    }
    keccak_of(lanes.map(|mix| mix.into_iter().fold(0, fnv)))
}

/// 4096 dependent reads of 32 bytes, at places that SHA-3 seeds.
pub fn verthash(header: &[u8]) -> Hash {
    let mut hash = words::<8>(&Sha3_256::digest(header));
    let mut accumulator = 0x811c_9dc5;
    for part in 0..8 {
        let seeds = words::<16>(
            &Sha3_512::new_with_prefix([part])
                .chain_update(header)
                .finalize(),
        );
        for bits in 0..32 {
            for seed in seeds {
                let read = row::<8>(fnv(seed.rotate_left(bits), accumulator) >> 8);
                hash = from_fn(|i| fnv(hash[i], read[i]));
                accumulator = read.iter().copied().fold(accumulator, fnv);
            }
        }
    }
    keccak_of(hash)
}

/// A chain of seven 512-bit hashes, as in X11 and its longer relatives.
pub fn x11(header: &[u8]) -> digest::Output<Keccak512> {
    let hash = groestl::Groestl512::digest(Blake2b512::digest(header));
    let hash = jh::Jh512::digest(skein::Skein512::<U64>::digest(hash));
    let hash = whirlpool::Whirlpool::digest(Keccak512::digest(hash));
    sha2::Sha512::digest(hash)
}
