import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./shell.js";

/** @type {(path: string) => string[]} */
function filesUnder(path) {
  const stats = statSync(join(root, path), { throwIfNoEntry: false });
  if (!stats || /\.test\.tsx?$/.test(path)) return [];
  if (!stats.isDirectory()) return [path];
  return readdirSync(join(root, path))
    .sort()
    .flatMap((entry) => filesUnder(join(path, entry)));
}

/**
 * Contents, not times: a checkout or a copy changes times, and can make new files look old.
 * @param {string[]} inputs
 * @returns {string}
 */
function fingerprint(inputs) {
  const hash = createHash("sha256").update(`${process.platform} ${process.arch}`);
  for (const file of inputs.flatMap(filesUnder)) hash.update(`\0${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest("hex");
}

/**
 * Runs `make` unless `output` was last made from the same inputs. The stamp is inside the output, and goes with it.
 * @param {{ output: string, inputs: string[] }} target
 * @param {() => void} make
 * @returns {Promise<void>}
 */
export async function whenStale({ output, inputs }, make) {
  const stamp = join(root, output, ".watchbill-stamp");
  const current = fingerprint(inputs);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) return;
  rmSync(stamp, { force: true });
  await make();
  writeFileSync(stamp, current);
}
