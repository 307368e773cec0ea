import "../bin/require-node.js";
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root } from "./shell.js";
import { build } from "./steps.js";

/**
 * Next records where it built, and runs without knowing.
 * @returns {void}
 */
function forgetBuildFolder() {
  const file = join(root, ".next", "required-server-files.json");
  const folder = JSON.stringify(resolve(root)).slice(1, -1);
  writeFileSync(file, readFileSync(file, "utf8").replaceAll(`"${folder}`, '".'));
}

// A git install runs `prepare` and no `prepack`. But so do `npm install` and `npx` in a clone, which need no build.
const isOwnProject = realpathSync(process.env.npm_config_local_prefix ?? root) === realpathSync(root);

if (!(process.argv.includes("--as-dependency") && isOwnProject)) {
  // Standard output is for the tarball's name.
  console.log = console.error;
  await build();
  forgetBuildFolder();
}
