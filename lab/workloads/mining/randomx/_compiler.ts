// Turns random bytes into a wasm module, as browser ports of RandomX do for each program. Its one
// function, `run`, loops over the program with registers seeded from the imported scratchpad.

export const PAD_BYTES = 1 << 21;
export const INSTRUCTION_BYTES = 8;
const ITERATIONS = 8192;

const op = {
  loop: 0x03,
  if: 0x04,
  end: 0x0b,
  branchIf: 0x0d,
  get: 0x20,
  set: 0x21,
  tee: 0x22,
  load: 0x29,
  store: 0x37,
  const32: 0x41,
  const64: 0x42,
  isZero: 0x50,
  below32: 0x49,
  add32: 0x6a,
  and32: 0x71,
  add: 0x7c,
  subtract: 0x7d,
  multiply: 0x7e,
  and: 0x83,
  or: 0x84,
  xor: 0x85,
  rotate: 0x8a,
  floatAbs: 0x99,
  floatRoot: 0x9f,
  floatAdd: 0xa0,
  floatMultiply: 0xa2,
  floatDivide: 0xa3,
  wrap: 0xa7,
  toFloat: 0xb9,
  floatBits: 0xbd,
};
const type = { none: 0x40, function: 0x60, f64: 0x7c, i64: 0x7e, i32: 0x7f };
const MAGIC = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const REGISTERS = [0, 1, 2, 3, 4, 5, 6, 7];
const FIRST_FLOAT = 8;
const COUNTER = 16;
const ALIGNED = [3, 0];

/** Signed LEB128, which is also a valid unsigned encoding of a length. */
function leb(value: number): number[] {
  return value >= -64 && value < 64 ? [value & 127] : [(value & 127) | 128, ...leb(value >> 7)];
}

const sized = (bytes: number[]) => [...leb(bytes.length), ...bytes];
const name = (text: string) => sized([...new TextEncoder().encode(text)]);
const address = (value: number[]) => [
  ...value,
  op.wrap,
  op.const32,
  ...leb(PAD_BYTES - 8),
  op.and32,
];
const load = (value: number[]) => [...address(value), op.load, ...ALIGNED];
const update = (local: number, ...code: number[]) => [op.get, local, ...code, op.set, local];

function instruction(program: DataView, at: number): number[] {
  const to = program.getUint8(at + 1) & 7;
  const float = FIRST_FLOAT + to;
  const source = [
    op.get,
    program.getUint8(at + 2) & 7,
    op.const64,
    ...leb(program.getInt32(at + 4)),
    op.add,
  ];
  const odd = [...source, op.const64, 1, op.or];
  switch (program.getUint8(at) % 11) {
    case 0:
      return update(to, ...source, op.add);
    case 1:
      return update(to, ...load(source), op.subtract);
    case 2:
      return update(to, ...odd, op.multiply);
    case 3:
      return update(to, ...load(source), op.xor);
    case 4:
      return update(to, ...source, op.rotate);
    case 5:
      return [...address([op.get, to]), ...source, op.store, ...ALIGNED];
    case 6:
      return [
        ...source,
        op.const64,
        ...leb(0xff00),
        op.and,
        op.isZero,
        op.if,
        type.none,
        ...update(to, ...odd, op.xor),
        op.end,
      ];
    case 7:
      return update(float, ...load(source), op.toFloat, op.floatAdd);
    case 8:
      return update(float, ...odd, op.toFloat, op.floatMultiply, op.floatAbs, op.floatRoot);
    case 9:
      return update(float, ...odd, op.toFloat, op.floatDivide);
    default:
      return update(to, op.get, float, op.floatBits, op.xor);
  }
}

export function compile(program: DataView): Uint8Array<ArrayBuffer> {
  const body = [3, 8, type.i64, 8, type.f64, 1, type.i32, op.loop, type.none];
  for (const r of REGISTERS) {
    body.push(...update(r, ...load([op.get, r, op.const64, r * 8, op.add]), op.xor));
    body.push(op.get, r, op.toFloat, op.set, FIRST_FLOAT + r);
  }
  for (let at = 0; at < program.byteLength; at += INSTRUCTION_BYTES)
    body.push(...instruction(program, at));
  body.push(op.get, COUNTER, op.const32, 1, op.add32, op.tee, COUNTER);
  body.push(op.const32, ...leb(ITERATIONS), op.below32, op.branchIf, 0, op.end);
  for (const r of REGISTERS) body.push(op.const32, r * 8, op.get, r, op.store, ...ALIGNED);
  body.push(op.end);

  const section = (id: number, ...entry: number[]) => [id, ...sized([1, ...entry])];
  return Uint8Array.from([
    ...MAGIC,
    ...section(1, type.function, 0, 0),
    ...section(2, ...name("vm"), ...name("pad"), 2, 0, 1),
    ...section(3, 0),
    ...section(7, ...name("run"), 0, 0),
    ...section(10, ...sized(body)),
  ]);
}
