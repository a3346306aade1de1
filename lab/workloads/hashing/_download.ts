// Streams the lab server's large download through a consumer, over and over.

import type { Step } from "../../harness/workload";

/** Chromium hands over megabytes at a time, which would make steps too long. */
const CHUNK_BYTES = 1 << 18;

export interface Consumer {
  update(chunk: Uint8Array<ArrayBuffer>): unknown;
  finish?(): unknown;
}

/** Each step takes one chunk. Each download gets a new consumer. */
export function streamDownload(begin: () => Consumer): Step {
  async function* chunks() {
    for (;;) {
      const { ok, status, body } = await fetch("/download");
      if (!ok || !body) throw new Error(`the download failed with status ${status}`);
      const reader = body.getReader();
      const consumer = begin();
      for (let read = await reader.read(); !read.done; read = await reader.read()) {
        for (let at = 0; at < read.value.length; at += CHUNK_BYTES) {
          yield consumer.update(read.value.subarray(at, at + CHUNK_BYTES));
        }
      }
      yield consumer.finish?.();
    }
  }
  const progress = chunks();
  return () => progress.next();
}
