import { existsSync } from "node:fs";

/** @type {(path: string) => boolean} */
const has = (path) => existsSync(new URL(`../${path}`, import.meta.url));

// A clone builds what it is about to run. A package comes built, and npm never packs the lock file.
const isClone = has("package-lock.json") && has("scripts/steps.js");

if (isClone) {
  const { build, buildServer, prepare } = await import("../scripts/steps.js");
  // Standard output is for the command's result alone.
  const { log } = console;
  console.log = console.error;
  if (process.argv.slice(2).join(" ") === "serve") await build();
  else await prepare().then(buildServer);
  console.log = log;
} else if (!has("dist/main.js")) {
  console.error("This Watchbill was never built, because npm's scripts were off; install a tarball from `npm pack`.");
  process.exit(1);
}
