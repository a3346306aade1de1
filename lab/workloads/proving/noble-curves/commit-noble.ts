// Commits to polynomials over BN254, as a PLONK prover does, in BigInt with @noble/curves.

import { pippenger } from "@noble/curves/abstract/curve";
import { FFT, rootsOfUnity } from "@noble/curves/abstract/fft";
import { bn254 } from "@noble/curves/bn254";
import { bytesToNumberBE } from "@noble/curves/utils";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const { Fr } = bn254.fields;
  const { Point } = bn254.G1;
  const random = () => Fr.create(bytesToNumberBE(crypto.getRandomValues(new Uint8Array(32))));
  const fft = FFT(rootsOfUnity(Fr, 5n), Fr);
  const points = Array.from({ length: 16 }, () => Point.BASE.multiplyUnsafe(random()));
  return () => {
    const coefficients = fft.inverse(Array.from({ length: 1024 }, random));
    return pippenger(Point, Fr, points, coefficients.slice(0, points.length));
  };
}
