// Shaped like RandomX with a JIT: each nonce gives a new random program, which is compiled to wasm
// and run over a scratchpad. The hot code never stays put.

import { blake2b } from "@noble/hashes/blake2";
import { shake128 } from "@noble/hashes/sha3";
import type { Step } from "../../../harness/workload";
import { mine, randomBytes } from "../_job";
import { compile, INSTRUCTION_BYTES, PAD_BYTES } from "./_compiler";

const PAGE_BYTES = 1 << 16;

export default async function setup(): Promise<Step> {
  const pad = new WebAssembly.Memory({ initial: PAD_BYTES / PAGE_BYTES });
  const bytes = new Uint8Array(pad.buffer);
  const initial = new Uint8Array(PAD_BYTES);
  for (let at = 0; at < PAD_BYTES; at += PAGE_BYTES) initial.set(randomBytes(PAGE_BYTES), at);

  return mine(1, (header) => {
    bytes.set(initial);
    bytes.set(blake2b(header));
    const program = shake128(header, { dkLen: 256 * INSTRUCTION_BYTES });
    const module = new WebAssembly.Module(compile(new DataView(program.buffer)));
    (new WebAssembly.Instance(module, { vm: { pad } }).exports.run as () => void)();
    return blake2b(bytes.subarray(0, 64));
  });
}
