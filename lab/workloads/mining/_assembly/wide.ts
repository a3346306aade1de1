// The upper half of a 64-bit product, for which wasm has no instruction.

@inline
export function multiplyHigh(a: u64, b: u64): u64 {
  const aLow = a & 0xffffffff;
  const bLow = b & 0xffffffff;
  const middle = (a >> 32) * bLow + ((aLow * bLow) >> 32);
  const carry = (aLow * (b >> 32) + (middle & 0xffffffff)) >> 32;
  return (a >> 32) * (b >> 32) + (middle >> 32) + carry;
}
