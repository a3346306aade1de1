// `node site/server.ts FOLDER` serves the files there, for the tests of the interceptor, and prints
// each request. It listens on every address, so it belongs in a namespace that has only loopback.
//
// Port 80 is plain, 443 speaks HTTP/2 and 1.1, 8443 only 1.1, and those from 9443 on have the
// certificates that are named below. A query can set `type` and `encoding`, and `chunked` leaves
// out the length.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import * as http from "node:http";
import { createSecureServer } from "node:http2";
import * as https from "node:https";
import { extname, join } from "node:path";
import type { Duplex } from "node:stream";
import { brotliCompressSync, gzipSync } from "node:zlib";

const FOLDER = process.argv[2];
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".txt": "text/plain",
  ".wasm": "application/wasm",
};
const COMPRESSORS: Record<string, (body: Buffer) => Buffer> = {
  gzip: gzipSync,
  br: brotliCompressSync,
};

/** The streams that `/stream` has begun, which `/finish` ends. */
const streams: http.ServerResponse[] = [];

function answer(request: http.IncomingMessage, response: http.ServerResponse): void {
  const { pathname, searchParams: query } = new URL(request.url ?? "", "http://site");
  const { httpVersion: version, headers } = request;
  console.log(
    JSON.stringify({ path: pathname, query: Object.fromEntries(query), version, headers }),
  );
  response.setHeader("content-type", query.get("type") ?? TYPES[extname(pathname)] ?? "text/html");
  response.setHeader("access-control-allow-origin", "*");
  response.setHeader("cache-control", "no-store");
  const encoding = query.get("encoding");
  const file = join(FOLDER, "www", pathname === "/" ? "index.html" : pathname);
  if (pathname === "/stream") {
    response.write("data: first\n\n");
    streams.push(response);
  } else if (pathname === "/finish") {
    for (const stream of streams.splice(0)) stream.end("data: last\n\n");
    response.end();
  } else if (query.has("redirect")) {
    response.writeHead(302, { location: query.get("redirect") ?? "" }).end();
  } else if (pathname === "/echo") {
    request.pipe(response);
  } else if (!existsSync(file)) {
    response.writeHead(404).end();
  } else {
    let body: Buffer = readFileSync(file);
    if (encoding) {
      response.setHeader("content-encoding", encoding);
      const ready = `${file}.${encoding}`;
      body = existsSync(ready) ? readFileSync(ready) : COMPRESSORS[encoding](body);
    }
    if (!query.has("chunked")) response.setHeader("content-length", body.length);
    response.write(body);
    response.end();
  }
}

/** Chooses the last subprotocol, and sends back each short message. */
function echo({ headers }: http.IncomingMessage, socket: Duplex): void {
  const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  socket.on("error", () => socket.destroy());
  socket.write(
    "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
      `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}\r\n` +
      `Sec-WebSocket-Protocol: ${headers["sec-websocket-protocol"]?.split(", ").pop()}\r\n\r\n`,
  );
  socket.on("data", (frame: Buffer) => {
    const message = frame.subarray(6).map((byte, at) => byte ^ frame[2 + (at % 4)]);
    socket.write(Buffer.from([frame[0], message.length, ...message]));
  });
}

const identity = (name: string) => ({
  key: readFileSync(join(FOLDER, "site.key")),
  cert: readFileSync(join(FOLDER, `${name}.pem`)),
});
const servers = {
  80: http.createServer(),
  443: createSecureServer({ ...identity("site"), allowHTTP1: true }),
  8443: https.createServer(identity("site")),
  9443: https.createServer(identity("untrusted")),
  9444: https.createServer(identity("revoked")),
  9445: https.createServer(identity("valid")),
  9446: https.createServer(identity("unlisted")),
};
for (const [port, server] of Object.entries(servers)) {
  server.on("request", answer).on("upgrade", echo);
  await new Promise<void>((listening) => server.listen(Number(port), "0.0.0.0", 1024, listening));
}
console.error("serving");
