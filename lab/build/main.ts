// `npm run build -- [NAME...]` bundles the harness and the named workloads, or all, into dist.

import { join, parse } from "node:path";
import { bundle } from "./bundle.ts";
import { catalogue, LAB } from "./catalogue.ts";
import { install } from "./install.ts";

for (const file of ["index.html", "page.ts", "worker.ts", "service-worker.ts", "alarm.ts"]) {
  await bundle(join(LAB, "harness", file), parse(file).name);
}

const workloads = catalogue();
const named = process.argv.slice(2);
for (const name of named.length > 0 ? named : workloads.keys()) {
  try {
    const workload = workloads.get(name);
    if (!workload) throw new Error(`there is no workloads/<class>/<family>/${name}.ts`);
    install(workload.classFolder);
    if (await bundle(workload.file, `workloads/${name}`)) console.log(`built ${name}`);
  } catch (error) {
    console.error(`cannot build ${name}: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 1;
  }
}
