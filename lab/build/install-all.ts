// Installs the packages of every class, whose types the checks need.

import { CLASS_FOLDERS } from "./catalogue";
import { install } from "./install";

for (const folder of CLASS_FOLDERS) install(folder);
