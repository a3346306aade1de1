// Solves proof-of-work captchas of the ALTCHA kind: find the number that, after a salt, gives the
// challenge's SHA-256.

import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import type { Step } from "../../../harness/workload";

const LARGEST_NUMBER = 10_000;

const digest = (salt: string, number: number) => bytesToHex(sha256(salt + number));

export default async function setup(): Promise<Step> {
  return () => {
    const salt = crypto.randomUUID();
    const challenge = digest(salt, Math.floor(Math.random() * LARGEST_NUMBER));
    let number = 0;
    while (digest(salt, number) !== challenge) number++;
    return number;
  };
}
