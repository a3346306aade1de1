// Evens out scattered points by moving each to the middle of its Voronoi cell.

import { Delaunay } from "d3-delaunay";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";

export default async function setup(): Promise<Step> {
  const points = Float64Array.from({ length: 10_000 }, seeded(31).unit).map((unit) => unit * 1000);
  const voronoi = new Delaunay(points).voronoi([0, 0, 1000, 1000]);
  return () => {
    for (const cell of [...voronoi.cellPolygons()]) {
      const corners = cell.slice(1);
      for (const axis of [0, 1]) {
        const sum = corners.reduce((total, corner) => total + corner[axis], 0);
        points[2 * cell.index + axis] = sum / corners.length;
      }
    }
    voronoi.update();
  };
}
