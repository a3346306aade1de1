// Combines search filters held as Roaring bitmaps, and counts what each further filter would leave.

import { RoaringBitmap32, roaringLibraryInitialize } from "roaring-wasm";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";

const DOCUMENTS = 1_000_000;

export default async function setup(): Promise<Step> {
  await roaringLibraryInitialize();
  const random = seeded(68);
  const facets = times(40, (rank) => {
    const members = times(Math.floor(300_000 / (rank + 1)), () => random.below(DOCUMENTS));
    return new RoaringBitmap32(Uint32Array.from(members).sort());
  });
  return () => {
    const chosen = RoaringBitmap32.orMany(times(4, () => random.pick(facets)));
    chosen.andNotInPlace(random.pick(facets));
    const counts = facets.map((facet) => chosen.andCardinality(facet));
    chosen.dispose();
    return counts;
  };
}
