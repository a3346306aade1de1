// Sharpens an RGBA picture against a binomial blur, with vector shifts and adds on 16-bit lanes.

const ROW: u32 = 512 * 4;
const BYTES: u32 = 512 * ROW;
export const INPUT = heap.alloc(BYTES);
const ACROSS = heap.alloc(BYTES);
const BLURRED = heap.alloc(BYTES);
const OUTPUT = heap.alloc(BYTES);

function widened(at: usize): v128 {
  return v128.load8x8_u(at);
}

function storeNarrowed(at: usize, channels: v128): void {
  v128.store64_lane(at, i8x16.narrow_i16x8_u(channels, channels), 0);
}

/** Applies the kernel 1 4 6 4 1 to samples that are `stride` bytes apart. */
function blur(from: usize, to: usize, stride: u32): void {
  for (let at: u32 = 2 * stride; at < BYTES - 2 * stride; at += 8) {
    const here = from + at;
    const centre = widened(here);
    const near = i16x8.add(widened(here - stride), widened(here + stride));
    const far = i16x8.add(widened(here - 2 * stride), widened(here + 2 * stride));
    const inner = i16x8.add(i16x8.shl(i16x8.add(near, centre), 2), i16x8.shl(centre, 1));
    storeNarrowed(to + at, i16x8.shr_u(i16x8.add(i16x8.add(inner, far), i16x8.splat(8)), 4));
  }
}

/** Previews the filter at each of eight radii. */
export function step(): void {
  for (let radius = 0; radius < 8; radius++) {
    blur(radius == 0 ? INPUT : BLURRED, ACROSS, 4);
    blur(ACROSS, BLURRED, ROW);
    for (let at: u32 = 0; at < BYTES; at += 8) {
      const sharp = widened(INPUT + at);
      const detail = i16x8.sub(sharp, widened(BLURRED + at));
      storeNarrowed(OUTPUT + at, i16x8.add(sharp, i16x8.add(detail, i16x8.shr_s(detail, 1))));
    }
  }
}
