// The constants of SHA-2, which are the fractional parts of the roots of the first primes.

const PRIMES: bigint[] = [];
for (let n = 2n; PRIMES.length < 80; n++) {
  if (PRIMES.every((prime) => n % prime !== 0n)) PRIMES.push(n);
}

function rootFraction(prime: bigint, degree: bigint): bigint {
  let root = 0n;
  for (let bit = 1n << 68n; bit > 0n; bit >>= 1n) {
    if ((root | bit) ** degree <= prime << (64n * degree)) root |= bit;
  }
  return BigInt.asUintN(64, root);
}

const upperHalf = (word: bigint) => Number(word >> 32n) | 0;

export const IV512 = PRIMES.slice(0, 8).map((prime) => rootFraction(prime, 2n));
export const K512 = PRIMES.map((prime) => rootFraction(prime, 3n));
export const IV256 = IV512.map(upperHalf);
export const K256 = K512.slice(0, 64).map(upperHalf);
