import "../bin/require-node.js";
import { randomInt } from "node:crypto";
import { tool } from "./shell.js";
import { prepare } from "./steps.js";

const { FUZZ_SEED = String(randomInt(2 ** 31)), FUZZ_RUNS = "10000" } = process.env;

await prepare();
console.log(`To repeat this: FUZZ_SEED=${FUZZ_SEED} FUZZ_RUNS=${FUZZ_RUNS} npm run fuzz`);
const files = process.argv.length > 2 ? process.argv.slice(2) : ["tests/fuzz"];
tool("vitest", "vitest", ["run", "--project", "unit", ...files], { env: { FUZZ_SEED, FUZZ_RUNS } });
