// Shaped like Cuckoo Cycle, written carelessly: SipHash in BigInt, and edges trimmed with a Map.

import { blake2b } from "blakejs";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const EDGES = 512;
const MASK = (1n << 64n) - 1n;

const rotate = (x: bigint, bits: bigint) => ((x << bits) | (x >> (64n - bits))) & MASK;

function halfRound([a, b, c, d]: bigint[], first: bigint, second: bigint): bigint[] {
  const [left, right] = [(a + b) & MASK, (c + d) & MASK];
  return [right, rotate(b, first) ^ left, rotate(left, 32n), rotate(d, second) ^ right];
}

function siphash(key: bigint[], nonce: bigint): bigint {
  let v = [key[0], key[1], key[2], key[3] ^ nonce];
  for (let round = 0; round < 6; round++) {
    if (round === 2) v = [v[0] ^ nonce, v[1], v[2] ^ 255n, v[3]];
    v = halfRound(halfRound(v, 13n, 16n), 17n, 21n);
  }
  return v.reduce((a, b) => a ^ b);
}

export default async function setup(): Promise<Step> {
  return mine(1, (header) => {
    const key = [...new BigUint64Array(blake2b(header, undefined, 32).buffer)];
    const node = (n: number) => Number(siphash(key, BigInt(n)) % BigInt(EDGES));
    let edges = Array.from({ length: EDGES }, (_, i) => [node(2 * i), node(2 * i + 1)]);
    for (let round = 0; round < 20; round++) {
      const side = round % 2;
      const degrees = new Map<number, number>();
      for (const edge of edges) degrees.set(edge[side], (degrees.get(edge[side]) ?? 0) + 1);
      edges = edges.filter((edge) => degrees.get(edge[side]) !== 1);
    }
    return blake2b(edges.join());
  });
}
