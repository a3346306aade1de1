// Seeded 64-bit generators for the AssemblyScript programs: SplitMix64 and xoshiro256**.

let counter: u64 = 1;

export function splitMix(): u64 {
  counter += 0x9e3779b97f4a7c15;
  let z = counter;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

let s0 = splitMix();
let s1 = splitMix();
let s2 = splitMix();
let s3 = splitMix();

export function xoshiro(): u64 {
  const result = rotl<u64>(s1 * 5, 7) * 9;
  const shifted = s1 << 17;
  s2 ^= s0;
  s3 ^= s1;
  s1 ^= s2;
  s0 ^= s3;
  s2 ^= shifted;
  s3 = rotl<u64>(s3, 45);
  return result;
}

/** A number from 0 up to, but not including, 1. */
export function unit(): f64 {
  return f64(i64(xoshiro() >> 11)) / 9007199254740992.0;
}

/** A whole number from 0 up to, but not including, `limit`. */
export function below(limit: u32): u32 {
  return u32(((xoshiro() >> 32) * u64(limit)) >> 32);
}

export function fillRandom(start: usize, bytes: u32): void {
  for (let at: u32 = 0; at < bytes; at += 8) store<u64>(start + at, xoshiro());
}
