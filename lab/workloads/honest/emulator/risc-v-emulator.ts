// Emulates the part of a 32-bit RISC-V processor that a bubble sort of random words needs.

import type { Step } from "../../../harness/workload";
import { randomWords } from "../random";

const WORDS = 400;
const DATA_ADDRESS = 0x100;
const [A0, A1] = [10, 11];

/** Sorts the words from address a0 up to and including address a1. */
const PROGRAM = [
  0x00050293, // outer: addi t0, a0, 0
  0x0002a303, // inner: lw t1, 0(t0)
  0x0042a383, //        lw t2, 4(t0)
  0x0063d663, //        bge t2, t1, kept
  0x0072a023, //        sw t2, 0(t0)
  0x0062a223, //        sw t1, 4(t0)
  0x00428293, // kept:  addi t0, t0, 4
  0xfeb2c4e3, //        blt t0, a1, inner
  0xffc58593, //        addi a1, a1, -4
  0xfcb54ee3, //        blt a0, a1, outer
  0x00000073, //        ecall
];

const OPERATION_BITS = 0x707f;
const ADDI = 0x0013;
const LW = 0x2003;
const SW = 0x2023;
const BLT = 0x4063;
const BGE = 0x5063;
const ECALL = 0x0073;

function branchOffset(word: number): number {
  return (
    ((word >> 31) << 12) | ((word & 0x80) << 4) | ((word >> 20) & 0x7e0) | ((word >> 7) & 0x1e)
  );
}

function run(memory: Int32Array, registers: Int32Array): void {
  for (let counter = 0; ; counter += 4) {
    const word = memory[counter >> 2];
    const target = (word >> 7) & 31;
    const first = registers[(word >> 15) & 31];
    const second = registers[(word >> 20) & 31];
    switch (word & OPERATION_BITS) {
      case ADDI:
        registers[target] = first + (word >> 20);
        break;
      case LW:
        registers[target] = memory[(first + (word >> 20)) >> 2];
        break;
      case SW:
        memory[(first + (((word >> 25) << 5) | target)) >> 2] = second;
        break;
      case BLT:
        if (first < second) counter += branchOffset(word) - 4;
        break;
      case BGE:
        if (first >= second) counter += branchOffset(word) - 4;
        break;
      case ECALL:
        return;
      default:
        throw new Error(`illegal instruction at address ${counter}`);
    }
    registers[0] = 0;
  }
}

export default async function setup(): Promise<Step> {
  const unsorted = randomWords(WORDS, 75);
  const memory = new Int32Array(DATA_ADDRESS / 4 + WORDS);
  const registers = new Int32Array(32);
  memory.set(PROGRAM);
  return () => {
    memory.set(unsorted, DATA_ADDRESS / 4);
    registers[A0] = DATA_ADDRESS;
    registers[A1] = DATA_ADDRESS + 4 * (WORDS - 1);
    run(memory, registers);
  };
}
