// Packs text with an adaptive binary arithmetic coder and an order-1 model, then unpacks it.

const BYTES: u32 = 1 << 15;
const MODEL_BYTES: u32 = 2 << 16;
export const INPUT = heap.alloc(BYTES);
const PACKED = heap.alloc(2 * BYTES);
/** The chance of a one, out of 65536, for each previous byte and each prefix of this byte. */
const MODEL = heap.alloc(MODEL_BYTES);

/** Encodes, or else decodes and traps on a difference from the input. Returns the packed size. */
function code(encoding: bool): u32 {
  memory.fill(MODEL, 0x80, MODEL_BYTES);
  let low: u32 = 0;
  let high: u32 = 0xffffffff;
  let size: u32 = 0;
  let previous: u32 = 0;
  for (let at: u32 = 0; at < BYTES; at++) {
    const byte = u32(load<u8>(INPUT + at));
    let prefix: u32 = 1;
    for (let place = 7; place >= 0; place--) {
      const slot = MODEL + (((previous << 8) | prefix) << 1);
      const chance = u32(load<u16>(slot));
      const split = low + u32((u64(high - low) * u64(chance)) >> 16);
      const one = encoding
        ? ((byte >> place) & 1) != 0
        : bswap<u32>(load<u32>(PACKED + size)) <= split;
      high = select(split, high, one);
      low = select(low, split + 1, one);
      store<u16>(slot, select(chance + ((65535 - chance) >> 4), chance - (chance >> 4), one));
      prefix = (prefix << 1) | u32(one);
      for (; (low ^ high) >> 24 == 0; size++) {
        if (encoding) store<u8>(PACKED + size, low >> 24);
        low <<= 8;
        high = (high << 8) | 255;
      }
    }
    previous = prefix & 255;
    if (previous != byte) unreachable();
  }
  if (encoding) store<u32>(PACKED + size, bswap<u32>(low));
  return size + 4;
}

export function step(): u32 {
  code(true);
  return code(false);
}
