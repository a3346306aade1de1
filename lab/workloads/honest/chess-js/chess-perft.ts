// Counts the legal continuations of a chess middle game with chess.js.

import { Chess } from "chess.js";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  const game = new Chess("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1");
  return () => game.perft(2);
}
