// Reads the workloads from the folder tree, workloads/<class>/<family>/<name>[.main].ts.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const LAB = fileURLToPath(new URL("..", import.meta.url));

export const CLASS_FOLDERS = ["mining", "honest", "hashing", "proving"]
  .map((name) => join(LAB, "workloads", name))
  .filter((folder) => existsSync(folder));

export interface Workload {
  name: string;
  file: string;
  classFolder: string;
}

function listed(folder: string) {
  return readdirSync(folder, { withFileTypes: true }).filter(
    ({ name }) => !/^[_.]|^node_modules$|\.d\.ts$/.test(name),
  );
}

export function catalogue(): Map<string, Workload> {
  const workloads = new Map<string, Workload>();
  for (const classFolder of CLASS_FOLDERS) {
    for (const family of listed(classFolder).filter((entry) => entry.isDirectory())) {
      for (const entry of listed(join(classFolder, family.name))) {
        if (!entry.isFile() || !entry.name.endsWith(".ts")) continue;
        const name = entry.name.replace(/(\.main)?\.ts$/, "");
        const file = join(classFolder, family.name, entry.name);
        const twin = workloads.get(name);
        if (twin) throw new Error(`${file} and ${twin.file} have the same name: rename one`);
        workloads.set(name, { name, file, classFolder });
      }
    }
  }
  return workloads;
}
