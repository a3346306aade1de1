// Installs the packages of every class and of the corpus, whose types the checks need.

import { join } from "node:path";
import { CLASS_FOLDERS, LAB } from "./catalogue.ts";
import { install } from "./install.ts";

for (const folder of [...CLASS_FOLDERS, join(LAB, "scripts")]) install(folder);
