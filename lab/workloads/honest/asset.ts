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

/**
 * Runs a script that is not a module and returns its variable `name`. The script sees the entries
 * of `scope` in place of the globals with those names.
 */
export async function runScript<T>(url: string, name: string, scope: object = {}): Promise<T> {
  const source = new TextDecoder().decode(await fetchBytes(url));
  return new Function(...Object.keys(scope), `${source}\nreturn ${name};`)(...Object.values(scope));
}
