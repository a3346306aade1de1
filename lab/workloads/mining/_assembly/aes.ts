// AES rounds from look-up tables, since wasm has no AES instruction.

const TABLES = memory.data(4 * 1024, 16);

function double(byte: u32): u32 {
  return ((byte << 1) ^ ((byte >> 7) * 0x1b)) & 0xff;
}

function tabulate(byte: u32, inverse: u32): void {
  const spread = inverse ^ (inverse << 1) ^ (inverse << 2) ^ (inverse << 3) ^ (inverse << 4);
  const s = (spread ^ (spread >> 8) ^ 0x63) & 0xff;
  const column = double(s) | (s << 8) | (s << 16) | ((double(s) ^ s) << 24);
  for (let row: u32 = 0; row < 4; row++) {
    store<u32>(TABLES + row * 1024 + byte * 4, rotl<u32>(column, row * 8));
  }
}

// Three generates the field, so its powers read backwards are their own inverses.
const powers = new StaticArray<u32>(256);
powers[0] = 1;
for (let i = 1; i < 256; i++) powers[i] = powers[i - 1] ^ double(powers[i - 1]);
for (let i = 0; i < 255; i++) tabulate(powers[i], powers[255 - i]);
tabulate(0, 0);

@inline
function column(a: u32, b: u32, c: u32, d: u32): u32 {
  return (
    load<u32>(TABLES + ((a & 0xff) << 2)) ^
    load<u32>(TABLES + (((b >> 8) & 0xff) << 2), 1024) ^
    load<u32>(TABLES + (((c >> 16) & 0xff) << 2), 2048) ^
    load<u32>(TABLES + ((d >> 24) << 2), 3072)
  );
}

/** One round, in place. */
@inline
export function encryptRound(block: usize, keyLow: u64, keyHigh: u64): void {
  const a = load<u32>(block);
  const b = load<u32>(block, 4);
  const c = load<u32>(block, 8);
  const d = load<u32>(block, 12);
  store<u64>(block, (u64(column(a, b, c, d)) | (u64(column(b, c, d, a)) << 32)) ^ keyLow);
  store<u64>(block, (u64(column(c, d, a, b)) | (u64(column(d, a, b, c)) << 32)) ^ keyHigh, 8);
}

function substitute(word: u32): u32 {
  let result: u32 = 0;
  for (let shift: u32 = 0; shift < 32; shift += 8) {
    result |= u32(load<u8>(TABLES + ((word >> shift) & 0xff) * 4, 1)) << shift;
  }
  return result;
}

/** The first ten round keys of AES-256. */
export function expandKey(key: usize, keys: usize): void {
  memory.copy(keys, key, 32);
  for (let i: u32 = 8; i < 40; i++) {
    let word = load<u32>(keys + (i - 1) * 4);
    if (i % 8 == 0) word = substitute(rotr<u32>(word, 8)) ^ (1 << (i / 8 - 1));
    else if (i % 8 == 4) word = substitute(word);
    store<u32>(keys + i * 4, word ^ load<u32>(keys + (i - 8) * 4));
  }
}
