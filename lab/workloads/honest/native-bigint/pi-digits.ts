// Computes digits of pi by Chudnovsky's series, whose long products fill registers with dense words.

import type { Step } from "../../../harness/workload";

const DIGITS = 20_000;
const DIGITS_PER_TERM = 14;

/** Sums terms `from` up to `to` by binary splitting. */
function split(from: bigint, to: bigint): { p: bigint; q: bigint; t: bigint } {
  if (to - from === 1n) {
    const p = -(6n * from - 5n) * (2n * from - 1n) * (6n * from - 1n);
    return {
      p,
      q: 10_939_058_860_032_000n * from ** 3n,
      t: p * (13_591_409n + 545_140_134n * from),
    };
  }
  const left = split(from, (from + to) / 2n);
  const right = split((from + to) / 2n, to);
  return { p: left.p * right.p, q: left.q * right.q, t: left.t * right.q + left.p * right.t };
}

/** Newton's method, which descends to the root from any start `above` it. */
function squareRoot(square: bigint, above: bigint): bigint {
  const closer = (above + square / above) / 2n;
  return closer < above ? squareRoot(square, closer) : above;
}

export default async function setup(): Promise<Step> {
  const one = 10n ** BigInt(DIGITS);
  const root = squareRoot(10_005n * one * one, 101n * one);
  return () => {
    const { q, t } = split(1n, BigInt(Math.ceil(DIGITS / DIGITS_PER_TERM) + 1));
    return ((426_880n * root * q) / (13_591_409n * q + t)).toString();
  };
}
