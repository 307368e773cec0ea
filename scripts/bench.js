import { spawnSync } from "node:child_process";
import { root } from "./shell.js";
import { installPeers, prepare } from "./steps.js";

const RACES = ["throughput", "long-runs"];
const PARTS = [...RACES, "reads", "ledger", "approval", "viewers", "idle"];

const [only, ...args] = process.argv.slice(2);
if (only && !PARTS.includes(only)) {
  console.error(`There is no part "${only}"; choose from ${PARTS.join(", ")}.`);
  process.exit(1);
}

await prepare();
const parts = only ? [only] : PARTS;
if (parts.some((part) => RACES.includes(part)) && !args.includes("--quick")) await installPeers();
// A missed target fails the whole, but does not keep the other parts from being measured.
for (const part of parts) {
  const command = ["--import", "tsx", `bench/speed/${part}.ts`, ...args];
  if (spawnSync(process.execPath, command, { cwd: root, stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
