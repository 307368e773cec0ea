import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "package.json"))) return folder;
  if (dirname(folder) === folder) throw new Error("Watchbill's package.json is missing.");
  return findRoot(dirname(folder));
}

/** Searched for, because this module runs from the source tree and from bundles at other depths. */
export const packageRoot: string = findRoot(dirname(fileURLToPath(import.meta.url)));
