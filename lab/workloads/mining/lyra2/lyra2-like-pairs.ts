// Shaped like Lyra2Z's 8 x 8 matrix, in tight JavaScript: a BLAKE2b sponge on pairs of 32-bit
// words.

import type { Step } from "../../../harness/workload";
import { mine } from "../_job";

const ROWS = 8;
const CELL_WORDS = 24;
const ROW_WORDS = 8 * CELL_WORDS;
const STATE = new Int32Array(32);
const MATRIX = new Int32Array(ROWS * ROW_WORDS);

/** Adds word `b` to `a`, then xors the sum into `d` and rotates that right. */
function step(a: number, b: number, d: number, bits: number): void {
  const low = (STATE[a] + STATE[b]) | 0;
  const carry = ((STATE[a] & STATE[b]) | ((STATE[a] | STATE[b]) & ~low)) >>> 31;
  const high = (STATE[a + 1] + STATE[b + 1] + carry) | 0;
  STATE[a] = low;
  STATE[a + 1] = high;
  const x = bits < 32 ? STATE[d] ^ low : STATE[d + 1] ^ high;
  const y = bits < 32 ? STATE[d + 1] ^ high : STATE[d] ^ low;
  STATE[d] = (x >>> bits) | ((y << 1) << ~bits);
  STATE[d + 1] = (y >>> bits) | ((x << 1) << ~bits);
}

function mix(a: number, b: number, c: number, d: number): void {
  step(a, b, d, 32);
  step(c, d, b, 24);
  step(a, b, d, 16);
  step(c, d, b, 63);
}

function permute(rounds: number): void {
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < 8; i += 2) mix(i, 8 + i, 16 + i, 24 + i);
    for (let i = 0; i < 8; i += 2)
      mix(i, 8 + ((i + 2) & 7), 16 + ((i + 4) & 7), 24 + ((i + 6) & 7));
  }
}

function duplex(previous: number, visited: number, row: number): void {
  for (let cell = 0; cell < ROW_WORDS; cell += CELL_WORDS) {
    const from = previous * ROW_WORDS + cell;
    const both = visited * ROW_WORDS + cell;
    const to = row * ROW_WORDS + cell;
    for (let i = 0; i < CELL_WORDS; i++) STATE[i] ^= MATRIX[from + i] + MATRIX[both + i];
    permute(1);
    for (let i = 0; i < CELL_WORDS; i++) {
      MATRIX[to + i] ^= STATE[i];
      MATRIX[both + ((i + 2) % CELL_WORDS)] ^= STATE[i];
    }
  }
}

export default async function setup(): Promise<Step> {
  const bytes = new Uint8Array(STATE.buffer);
  return mine(30, (header) => {
    bytes.fill(0x6a).set(header);
    permute(12);
    MATRIX.fill(0);
    for (let row = 0; row < ROWS; row++) duplex(Math.max(row - 1, 0), row >> 1, row);
    for (let i = 0; i < 8 * ROWS; i++)
      duplex((i + ROWS - 1) % ROWS, STATE[0] & (ROWS - 1), i % ROWS);
    permute(12);
    return bytes;
  });
}
