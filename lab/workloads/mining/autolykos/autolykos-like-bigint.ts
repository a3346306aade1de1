// Shaped like Autolykos 2 without its table: each of the 32 elements is hashed when it is needed,
// with blakejs, and summed in BigInt.

import { blake2bHex } from "blakejs";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";

const ELEMENTS = 1n << 26n;

const hash = (data: string | Uint8Array) => blake2bHex(data, undefined, 32);

export default async function setup(): Promise<Step> {
  const constant = randomBytes(1024);
  const element = (index: bigint) =>
    BigInt(
      `0x${hash(new Uint8Array([...new Uint8Array(BigUint64Array.of(index % ELEMENTS).buffer), ...constant]))}`,
    );
  return mine(2, (header) => {
    const seed = hash(element(BigInt(`0x${hash(header)}`)).toString(16)).repeat(2);
    let sum = 0n;
    for (let i = 0; i < 32; i++) sum += element(BigInt(`0x${seed.slice(2 * i, 2 * i + 8)}`));
    return hash(sum.toString(16));
  });
}
