// Bootstraps a confidence interval for a mean, drawing from the Mersenne twister.

import type { Step } from "../../../harness/workload";

const WORDS = 624;

class MersenneTwister {
  private readonly state = new Int32Array(WORDS);
  private position = WORDS;

  constructor(seed: number) {
    this.state[0] = seed;
    for (let i = 1; i < WORDS; i++) {
      this.state[i] = Math.imul(1812433253, this.state[i - 1] ^ (this.state[i - 1] >>> 30)) + i;
    }
  }

  next(): number {
    if (this.position === WORDS) this.twist();
    let word = this.state[this.position++];
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return (word ^ (word >>> 18)) >>> 0;
  }

  private twist(): void {
    const { state } = this;
    for (let i = 0; i < WORDS; i++) {
      const joined = (state[i] & 0x80000000) | (state[(i + 1) % WORDS] & 0x7fffffff);
      state[i] = state[(i + 397) % WORDS] ^ (joined >>> 1) ^ (-(joined & 1) & 0x9908b0df);
    }
    this.position = 0;
  }
}

export default async function setup(): Promise<Step> {
  const twister = new MersenneTwister(5489);
  const sample = Float64Array.from(
    { length: 4096 },
    () => -Math.log((twister.next() + 1) / 2 ** 32),
  );
  const means = new Float64Array(200);
  return () => {
    for (let round = 0; round < means.length; round++) {
      let total = 0;
      for (let draw = 0; draw < sample.length; draw++)
        total += sample[twister.next() % sample.length];
      means[round] = total / sample.length;
    }
    means.sort();
    return [means[5], means[194]];
  };
}
