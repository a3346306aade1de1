// Takes the singular value decomposition of a dense matrix.

import { Matrix, SingularValueDecomposition } from "ml-matrix";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";

export default async function setup(): Promise<Step> {
  const matrix = Matrix.rand(100, 80, { random: seeded(28).unit });
  return () => new SingularValueDecomposition(matrix).diagonal;
}
