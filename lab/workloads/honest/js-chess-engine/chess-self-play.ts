// Lets a minimax chess engine play against itself.

import { Game } from "js-chess-engine";
import type { Step } from "../../../harness/workload";

export default async function setup(): Promise<Step> {
  let game = new Game();
  return () => {
    const { isFinished, fullMove } = game.exportJson();
    if (isFinished || fullMove > 30) game = new Game();
    return game.aiMove(1);
  };
}
