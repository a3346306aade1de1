// Shaped like a memory-hungry Cuckoo Cycle solver in JavaScript: it stores every edge of a
// HalfSipHash-style graph, then trims by degree. The survivors are hashed instead of searched for
// a cycle.

import { blake2s } from "@noble/hashes/blake2";
import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const EDGES = 1 << 17;
const sides = [new Int32Array(EDGES), new Int32Array(EDGES)];
const alive = new Int32Array(EDGES);
const degrees = new Uint8Array(EDGES);

const rotate = (x: number, bits: number) => (x << bits) | (x >>> (32 - bits));

function endpoint(key: Int32Array, message: number): number {
  let a = key[0];
  let b = key[1];
  let c = key[2];
  let d = key[3] ^ message;
  for (let round = 0; round < 6; round++) {
    a = (a + b) | 0;
    c = (c + d) | 0;
    b = rotate(b, 5) ^ a;
    d = rotate(d, 8) ^ c;
    a = (rotate(a, 16) + d) | 0;
    c = (c + b) | 0;
    d = rotate(d, 7) ^ a;
    b = rotate(b, 13) ^ c;
    c = rotate(c, 16);
  }
  return (b ^ d) & (EDGES - 1);
}

/** Drops the edges that end in a leaf on this side, and returns how many are left. */
function trim(nodes: Int32Array, count: number): number {
  degrees.fill(0);
  for (let i = 0; i < count; i++) degrees[nodes[alive[i]]]++;
  let kept = 0;
  for (let i = 0; i < count; i++) {
    if (degrees[nodes[alive[i]]] > 1) alive[kept++] = alive[i];
  }
  return kept;
}

function solve(header: Uint8Array): Uint8Array {
  const key = new Int32Array(blake2s(header).buffer);
  for (let edge = 0; edge < EDGES; edge++) {
    alive[edge] = edge;
    sides[0][edge] = endpoint(key, 2 * edge);
    sides[1][edge] = endpoint(key, 2 * edge + 1);
  }
  let count = EDGES;
  for (let round = 0; round < 60; round++) count = trim(sides[round & 1], count);
  return blake2s(new Uint8Array(alive.buffer, 0, count * 4));
}

export default async function setup(): Promise<Step> {
  return mine(1, solve);
}
