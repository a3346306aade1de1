// Groups the markers of a map for every zoom level, as a map does when its filter changes.

import Supercluster from "supercluster";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { times } from "../sequence";

export default async function setup(): Promise<Step> {
  const random = seeded(58);
  const towns = times(60, () => [random.below(60) - 10, random.below(30) + 30]);
  const markers = times<Supercluster.PointFeature<object>>(3000, () => ({
    type: "Feature",
    properties: {},
    geometry: {
      type: "Point",
      coordinates: random.pick(towns).map((degrees) => degrees + random.unit() - random.unit()),
    },
  }));
  return () => new Supercluster().load(markers).getClusters([-10, 30, 50, 60], random.below(12));
}
