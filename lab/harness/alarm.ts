// A worker that answers after the delay it is sent. A background tab's own timers fire once a
// second at best, but those of its workers are left alone.

addEventListener("message", ({ data }: MessageEvent<number>) => {
  setTimeout(() => postMessage(null), data);
});
