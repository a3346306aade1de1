// Shaped like a ChaCha20-based proof of work, in careless JavaScript: unsigned words that overflow
// small integers, and a new array for every quarter round.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const rotate = (x: number, bits: number) => ((x << bits) | (x >>> (32 - bits))) >>> 0;
const add = (a: number, b: number) => (a + b) % 2 ** 32;

function quarter([a, b, c, d]: number[]): number[] {
  for (const [first, second] of [
    [16, 12],
    [8, 7],
  ]) {
    a = add(a, b);
    d = rotate(d ^ a, first);
    c = add(c, d);
    b = rotate(b ^ c, second);
  }
  return [a, b, c, d];
}

function hash(header: Uint8Array): number[] {
  const input = Array.from(new Uint32Array(header.slice(-64).buffer));
  const state = [...input];
  for (let round = 0; round < 20; round++) {
    for (let column = 0; column < 4; column++) {
      const places = [0, 1, 2, 3].map((row) => row * 4 + ((column + row * (round % 2)) % 4));
      quarter(places.map((place) => state[place])).forEach((word, row) => {
        state[places[row]] = word;
      });
    }
  }
  return state.map((word, i) => add(word, input[i]) % 256);
}

export default async function setup(): Promise<Step> {
  return mine(200, hash);
}
