// Streams a large download or file through a consumer, over and over.

import type { Step } from "../../harness/workload";

/** Chromium hands over megabytes at a time, which would make steps too long. */
const CHUNK_BYTES = 1 << 18;
const SLICE_BYTES = 2 << 20;

type Bytes = Uint8Array<ArrayBuffer>;
/** Reads something once, from its start. */
type Source = () => AsyncIterable<Bytes>;

export interface Consumer {
  update(chunk: Bytes): unknown;
  finish?(): unknown;
}

async function* drain(stream: ReadableStream<Bytes>): AsyncIterable<Bytes> {
  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
}

/** Stands in for a file of 64 MiB that the user has picked. */
function pickFile(): File {
  const noise = new Blob([crypto.getRandomValues(new Uint8Array(1 << 16))]);
  return new File(Array(1024).fill(noise), "video.mp4");
}

export function download(url = "/download"): Source {
  return async function* () {
    const { ok, status, body } = await fetch(url);
    if (!ok || !body) throw new Error(`the download failed with status ${status}`);
    yield* drain(body);
  };
}

export function fileStream(): Source {
  const file = pickFile();
  return () => drain(file.stream());
}

export function fileSlices(): Source {
  const file = pickFile();
  return async function* () {
    for (let at = 0; at < file.size; at += SLICE_BYTES) {
      yield new Uint8Array(await file.slice(at, at + SLICE_BYTES).arrayBuffer());
    }
  };
}

/** Each step takes one chunk. Each pass over the source gets a new consumer. */
export function stream(source: Source, begin: () => Consumer): Step {
  async function* chunks() {
    for (;;) {
      const consumer = begin();
      for await (const bytes of source()) {
        for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
          yield consumer.update(bytes.subarray(at, at + CHUNK_BYTES));
        }
      }
      yield consumer.finish?.();
    }
  }
  const progress = chunks();
  return () => progress.next();
}
