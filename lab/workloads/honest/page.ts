// Tools for workloads that draw on the page or wait between bursts of work.

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export function nextFrame(): Promise<number> {
  return new Promise((resolve) => requestAnimationFrame(resolve));
}

export function append<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  parent: HTMLElement = document.body,
): HTMLElementTagNameMap[Tag] {
  return parent.appendChild(document.createElement(tag));
}

export function addCanvas(width: number, height: number): CanvasRenderingContext2D {
  const context = Object.assign(append("canvas"), { width, height }).getContext("2d");
  if (!context) throw new Error("this browser gives no 2D canvas");
  return context;
}
