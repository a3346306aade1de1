// Shaped like HeavyHash in plain JavaScript: nested arrays for the 64 x 64 matrix, between two
// Keccak hashes from js-sha3.

import { sha3_256 } from "js-sha3";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

const nibbles = (bytes: number[]) => bytes.flatMap((byte) => [byte >> 4, byte & 15]);

export default async function setup(): Promise<Step> {
  const matrix = Array.from({ length: 64 }, () => nibbles([...randomBytes(32)]));
  return mine(200, (header) => {
    const first = sha3_256.array(header);
    const vector = nibbles(first);
    const product = matrix.map(
      (row) => row.reduce((sum, cell, i) => sum + cell * vector[i], 0) >> 10,
    );
    return sha3_256.array(
      first.map((byte, i) => byte ^ ((product[2 * i] << 4) | product[2 * i + 1])),
    );
  });
}
