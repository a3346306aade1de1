// Sums a series as an exact fraction with bn.js, and prints a thousand of its digits.

import BN from "bn.js";
import type { Step } from "../../../harness/workload";

const TERMS = 400;

export default async function setup(): Promise<Step> {
  const scale = new BN(10).pow(new BN(1000));
  return () => {
    let [above, below] = [new BN(0), new BN(1)];
    for (let term = 1; term <= TERMS; term++) {
      const cube = new BN(term ** 3);
      [above, below] = [above.mul(cube).add(below), below.mul(cube)];
    }
    const common = above.gcd(below);
    return above.div(common).mul(scale).div(below.div(common)).toString();
  };
}
