// Makes edits to three copies of a shared document with Yjs, and merges them.

import { applyUpdate, Doc, encodeStateAsUpdate } from "yjs";
import type { Step } from "../../../harness/workload";
import { seeded } from "../random";
import { word } from "../text";

export default async function setup(): Promise<Step> {
  const random = seeded(63);
  return () => {
    const merged = new Doc();
    for (let author = 0; author < 3; author++) {
      const copy = new Doc();
      applyUpdate(copy, encodeStateAsUpdate(merged));
      const text = copy.getText();
      for (let edit = 0; edit < 200; edit++) {
        text.insert(random.below(text.length), `${word(random)} `);
        if (edit % 4 === 3) text.delete(random.below(text.length - 2), 2);
      }
      applyUpdate(merged, encodeStateAsUpdate(copy));
    }
    return merged.getText().toString();
  };
}
