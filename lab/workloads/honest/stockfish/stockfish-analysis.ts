// Analyses openings with Stockfish, as a chess site's analysis board does.

import wasm from "stockfish.js/stockfish.wasm";
import script from "stockfish.js/stockfish.wasm.js?url";
import type { Step } from "../../../harness/workload";
import { runScript } from "../asset";
import { cycle } from "../sequence";

const OPENINGS = [
  "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6",
  "d2d4 g8f6 c2c4 g7g6 b1c3 f8g7 e2e4 d7d6",
  "e2e4 c7c5 g1f3 d7d6 d2d4 c5d4 f3d4 g8f6",
];

export default async function setup(): Promise<Step> {
  let answered = () => {};
  // The script expects a worker of its own, so it gets stand-ins for one.
  const send = await runScript<(message: { data: string }) => void>(script, "onmessage", {
    onmessage: undefined,
    postMessage: (line: string) => /^(readyok|bestmove)/.test(line) && answered(),
    fetch: () => fetch(wasm),
    setTimeout: (task: () => void) => queueMicrotask(task),
  });
  const ask = (...commands: string[]) =>
    new Promise<void>((resolve) => {
      answered = resolve;
      for (const data of commands) send({ data });
    });
  await ask("uci", "isready");
  const opening = cycle(OPENINGS);
  return () => ask(`position startpos moves ${opening()}`, "go nodes 20000");
}
