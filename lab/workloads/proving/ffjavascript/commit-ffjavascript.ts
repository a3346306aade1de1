// A prover's inner work on BLS12-381, in wasm with ffjavascript: FFTs of a polynomial, then a
// multi-scalar multiplication that commits to a part of it.

import { buildBls12381 } from "ffjavascript";
import type { Step } from "../../../harness/workload";

const POINTS = 128;

const joined = (length: number, item: () => Uint8Array) =>
  Uint8Array.from(Array.from({ length }, () => [...item()]).flat());

export default async function setup(): Promise<Step> {
  const { G1, Fr } = await buildBls12381(true);
  const stride = G1.timesFr(G1.g, Fr.random());
  let point = G1.g;
  const points = joined(POINTS, () => {
    point = G1.add(point, stride);
    return G1.toAffine(point);
  });
  const values = joined(4096, () => Fr.random());
  return async () => {
    const coefficients = await Fr.ifft(values);
    await Fr.fft(coefficients);
    return G1.multiExpAffine(points, coefficients.slice(0, POINTS * 32));
  };
}
