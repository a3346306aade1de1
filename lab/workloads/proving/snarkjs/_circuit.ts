// A circuit that squares a secret over and over, and its witness, in circom's binary formats.

import type { File } from "snarkjs";

const FIELD_BYTES = 32;

function integer(bytes: number, value: number | bigint): number[] {
  return Array.from({ length: bytes }, (_, i) => Number((BigInt(value) >> BigInt(8 * i)) & 255n));
}

const words = (...values: number[]) => values.flatMap((value) => integer(4, value));
const field = (prime: bigint) => [...words(FIELD_BYTES), ...integer(FIELD_BYTES, prime)];

function file(magic: string, version: number, sections: number[][]): File {
  const body = sections.flatMap((bytes, i) => [...words(i + 1, bytes.length, 0), ...bytes]);
  const head = [...new TextEncoder().encode(magic), ...words(version, sections.length)];
  return { type: "mem", data: Uint8Array.from([...head, ...body]) };
}

/** Wire 0 is the constant, and wire 1 the result. Each wire is the square of the next. */
export function circuit(prime: bigint, squarings: number): File {
  const wires = squarings + 2;
  const term = (wire: number) => [...words(1, wire), ...integer(FIELD_BYTES, 1)];
  return file("r1cs", 1, [
    [...field(prime), ...words(wires, 1, 0, 1, wires, 0, squarings)],
    Array.from({ length: squarings }, (_, i) => [i + 2, i + 2, i + 1].flatMap(term)).flat(),
    Array.from({ length: wires }, (_, wire) => integer(8, wire)).flat(),
  ]);
}

export function witness(prime: bigint, squarings: number, secret: bigint): File {
  const wires = [secret];
  while (wires.length <= squarings) wires.unshift(wires[0] ** 2n % prime);
  return file("wtns", 2, [
    [...field(prime), ...words(wires.length + 1)],
    [1n, ...wires].flatMap((value) => integer(FIELD_BYTES, value)),
  ]);
}
