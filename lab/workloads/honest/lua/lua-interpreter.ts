// Runs a script of tables, strings and arithmetic inside the Lua interpreter.

import { LuaFactory } from "wasmoon";
import wasm from "wasmoon/dist/glue.wasm";
import type { Step } from "../../../harness/workload";

const SCRIPT = `
  function work()
    local counts, names = {}, {}
    for start = 1, 1500 do
      local value, steps = start, 0
      while value > 1 do
        value = value % 2 == 0 and value // 2 or 3 * value + 1
        steps = steps + 1
      end
      counts[steps] = (counts[steps] or 0) + 1
      names[start] = string.format("%d:%d", steps, start)
    end
    table.sort(names)
    return #table.concat(names):gsub("1", "one")
  end`;

export default async function setup(): Promise<Step> {
  const lua = await new LuaFactory(wasm).createEngine();
  await lua.doString(SCRIPT);
  return () => {
    lua.global.call("work");
    // The result stays on Lua's stack, which would overflow.
    lua.global.pop();
  };
}
