// Loads files that the bundler placed beside a workload.

export async function fetchBytes(url: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot load ${url}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Options that point an Emscripten module at its bundled WebAssembly file. */
export function locatedAt(url: string): { locateFile: () => string } {
  return { locateFile: () => url };
}
