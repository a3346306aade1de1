// CubeHash16/32-512 in asm.js, unrolled into locals as a compiler would leave it. It is generated
// as text, because the bundler drops the "use asm" directive.

const each = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

/** Two rounds. Swaps only rename the locals, and after two rounds each has its own name again. */
function twoRounds(): string {
  let low = Array.from({ length: 16 }, (_, i) => `x${i}`);
  let high = Array.from({ length: 16 }, (_, i) => `x${i + 16}`);
  const swapped = (names: string[], bit: number) => names.map((_, i) => names[i ^ bit]);
  return each(4, (half) => {
    const [bits, lowBit, highBit] = half % 2 ? [11, 4, 1] : [7, 8, 2];
    const added = each(16, (i) => `${high[i]} = (${high[i]} + ${low[i]}) | 0;`);
    const rotated = each(16, (i) => `x${i} = (x${i} << ${bits}) | (x${i} >>> ${32 - bits});`);
    low = swapped(low, lowBit);
    const mixed = each(16, (i) => `${low[i]} = ${low[i]} ^ ${high[i]};`);
    high = swapped(high, highBit);
    return added + rotated + mixed;
  });
}

const SOURCE = `return function (stdlib, foreign, heap) {
  "use asm";
  var state = new stdlib.Int32Array(heap);
  function rounds(count) {
    count = count | 0;
    ${each(32, (i) => `var x${i} = 0;`)}
    ${each(32, (i) => `x${i} = state[${i}] | 0;`)}
    for (; (count | 0) > 0; count = (count - 2) | 0) { ${twoRounds()} }
    ${each(32, (i) => `state[${i}] = x${i};`)}
  }
  return rounds;
}`;

export function cubehash(): (data: Uint8Array) => Uint8Array {
  const heap = new ArrayBuffer(1 << 16);
  const rounds: (count: number) => void = new Function(SOURCE)()(globalThis, {}, heap);
  const state = new Uint8Array(heap, 0, 128);
  new Int32Array(heap).set([64, 32, 16]);
  rounds(160);
  const start = state.slice();
  return (data) => {
    state.set(start);
    for (let i = 0; i < data.length; i++) {
      state[i & 31] ^= data[i];
      if ((i & 31) === 31) rounds(16);
    }
    state[data.length & 31] ^= 0x80;
    rounds(16);
    state[124] ^= 1;
    rounds(160);
    return state;
  };
}
