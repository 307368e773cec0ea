import { existsSync } from "node:fs";

// A clone builds what it is about to run. A package comes built, and npm never packs the lock file.
const isClone = ["../package-lock.json", "../scripts/steps.js"].every((path) =>
  existsSync(new URL(path, import.meta.url)),
);

if (isClone) {
  const { build, buildServer, prepare } = await import("../scripts/steps.js");
  // Standard output is for the command's result alone.
  const { log } = console;
  console.log = console.error;
  if (process.argv.slice(2).join(" ") === "serve") await build();
  else await prepare().then(buildServer);
  console.log = log;
}
