//! The original CryptoNight, with AES from tables, as the miners that were ported from C have it.

use std::array::from_fn;
use std::cell::RefCell;

use digest::Digest;
use digest::consts::U32;

const BLOCKS: usize = 1 << 17;
const ITERATIONS: usize = 1 << 19;

const fn double(byte: u8) -> u8 {
    (byte << 1) ^ ((byte >> 7) * 0x1b)
}

/// SubBytes and MixColumns for each row of a column.
static TABLES: [[u32; 256]; 4] = {
    let mut powers = [1; 256];
    let mut i = 1;
    while i < 256 {
        powers[i] = powers[i - 1] ^ double(powers[i - 1]);
        i += 1;
    }
    let mut tables = [[0; 256]; 4];
    let mut i = 0;
    while i < 1024 {
        let (row, log) = (i / 256, i % 256);
        let (byte, x) = match log {
            0 => (0, 0),
            _ => (powers[log], powers[255 - log]),
        };
        let s =
            0x63 ^ x ^ x.rotate_left(1) ^ x.rotate_left(2) ^ x.rotate_left(3) ^ x.rotate_left(4);
        let column = u32::from_le_bytes([double(s), s, s, double(s) ^ s]);
        tables[row][byte as usize] = column.rotate_left(8 * row as u32);
        i += 1;
    }
    tables
};

fn join(words: [u32; 4]) -> u128 {
    (words.iter().rev()).fold(0, |block, &word| block << 32 | u128::from(word))
}

#[inline(always)]
fn round(block: u128, key: u128) -> u128 {
    let bytes = block.to_le_bytes();
    let cell =
        |column: usize, row: usize| TABLES[row][usize::from(bytes[(4 * column + 5 * row) % 16])];
    key ^ join(from_fn(|i| {
        cell(i, 0) ^ cell(i, 1) ^ cell(i, 2) ^ cell(i, 3)
    }))
}

/// The first ten round keys of AES-256.
fn expand(key: &[u128]) -> [u128; 10] {
    let substitute = |word: u32| {
        u32::from_le_bytes(
            word.to_le_bytes()
                .map(|byte| (TABLES[0][usize::from(byte)] >> 8) as u8),
        )
    };
    let mut words: [u32; 40] = from_fn(|i| (key[i / 4 % 2] >> (i % 4 * 32)) as u32);
    for i in 8..40 {
        words[i] = words[i - 8]
            ^ match i % 8 {
                0 => substitute(words[i - 1].rotate_right(8)) ^ (1 << (i / 8 - 1)),
                4 => substitute(words[i - 1]),
                _ => words[i - 1],
            };
    }
    from_fn(|i| join(words.as_chunks().0[i]))
}

fn churn(pad: &mut [u128; BLOCKS], mut a: u128, mut b: u128) {
    let place = |block: u128| (block as usize >> 4) % BLOCKS;
    for _ in 0..ITERATIONS {
        let c = round(pad[place(a)], a);
        pad[place(a)] = b ^ c;
        b = c;
        let d = pad[place(c)];
        let product = u128::from(c as u64) * u128::from(d as u64);
        let low = (a as u64).wrapping_add((product >> 64) as u64);
        let high = ((a >> 64) as u64).wrapping_add(product as u64);
        a = u128::from(high) << 64 | u128::from(low);
        pad[place(c)] = a;
        a ^= d;
    }
}

pub fn hash(header: &[u8]) -> [u8; 32] {
    thread_local! {
        static PAD: RefCell<Vec<u128>> = RefCell::new(vec![0; BLOCKS]);
    }
    let mut state = sha3::Keccak256Full::digest(header);
    let blocks = state.as_chunks_mut().0;
    let start: [u128; 12] = from_fn(|i| u128::from_le_bytes(blocks[i]));
    PAD.with_borrow_mut(|pad| {
        let mut text: [u128; 8] = from_fn(|i| start[4 + i]);
        let keys = expand(&start[..2]);
        for (i, block) in pad.iter_mut().enumerate() {
            *block = keys.into_iter().fold(text[i % 8], round);
            text[i % 8] = *block;
        }
        let whole = pad.first_chunk_mut().expect("the pad has this length");
        churn(whole, start[0] ^ start[2], start[1] ^ start[3]);
        text.copy_from_slice(&start[4..]);
        let keys = expand(&start[2..4]);
        for (i, block) in pad.iter().enumerate() {
            text[i % 8] = keys.into_iter().fold(text[i % 8] ^ block, round);
        }
        blocks[4..].copy_from_slice(&text.map(u128::to_le_bytes));
    });

    let mut lanes = from_fn(|i| u64::from_le_bytes(state.as_chunks().0[i]));
    keccak::f1600(&mut lanes);
    state.copy_from_slice(lanes.map(u64::to_le_bytes).as_flattened());
    match state[0] & 3 {
        0 => <blake_hash::Blake256 as blake_hash::Digest>::digest(&state).into(),
        1 => groestl::Groestl256::digest(state).into(),
        2 => jh::Jh256::digest(state).into(),
        _ => skein::Skein512::<U32>::digest(state).into(),
    }
}

/// Traps unless the hash of a published test vector is right.
#[unsafe(no_mangle)]
extern "C" fn check_cryptonight() {
    assert!(hash(b"This is a test").starts_with(&[0xa0, 0x84, 0xf0, 0x1d, 0x14, 0x37, 0xa0, 0x9c]));
}
