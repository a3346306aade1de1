// Makes Groth16 proofs for a small circuit with snarkjs, after a trusted set-up of its own.

import { curves, type File, groth16, powersOfTau, zKey } from "snarkjs";
import type { Step } from "../../../harness/workload";
import { circuit, witness } from "./_circuit";

const POWER = 5;
const SQUARINGS = 2 ** POWER - 2;

export default async function setup(): Promise<Step> {
  const curve = await curves.getCurveFromName("bn128", { singleThread: true });
  // Where snarkjs finds no curve in this cache, it makes one that starts workers.
  Object.assign(globalThis, { curve_bn128: curve });

  const [blank, secret, powers, key] = Array.from({ length: 4 }, (): File => ({ type: "mem" }));
  await powersOfTau.newAccumulator(curve, POWER, blank);
  await powersOfTau.contribute(blank, secret, "lab", crypto.randomUUID());
  await powersOfTau.preparePhase2(secret, powers);
  await zKey.newZKey(circuit(curve.r, SQUARINGS), powers, key);

  let input = 1n << 200n;
  const prove = () => groth16.prove(key, witness(curve.r, SQUARINGS, ++input));
  const { proof, publicSignals } = await prove();
  if (!(await groth16.verify(await zKey.exportVerificationKey(key), publicSignals, proof)))
    throw new Error("the proof does not verify");
  return prove;
}
