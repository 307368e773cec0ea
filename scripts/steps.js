import { rmSync } from "node:fs";
import { join } from "node:path";
import { npm, root, run, tool } from "./shell.js";
import { whenStale } from "./stamps.js";

const LOCK = "package-lock.json";

/** @returns {Promise<void>} */
export function install() {
  return whenStale({ output: "node_modules", inputs: [LOCK] }, () => {
    console.log("Installing dependencies...");
    // The build needs the development dependencies, which NODE_ENV=production would leave out. Nothing needs an
    // install script, and Prisma's would download an engine.
    npm(["install", "--no-save", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"], { quiet: true });
  });
}

/**
 * What the benchmark compares Watchbill with. They have a package of their own, so that the product never installs them.
 * @returns {Promise<void>}
 */
export function installPeers() {
  return whenStale({ output: "bench/peers/node_modules", inputs: [`bench/peers/${LOCK}`] }, () => {
    console.log("Installing the benchmark's peers...");
    npm(["ci", "--prefix", "bench/peers", "--ignore-scripts", "--no-audit", "--no-fund"], { quiet: true });
  });
}

/** @returns {Promise<void>} */
export function generate() {
  return whenStale({ output: "server/store/generated", inputs: [LOCK, "prisma/schema"] }, () => {
    console.log("Generating the database client...");
    // Generating never runs the schema engine, but Prisma downloads it unless this names a file.
    const env = { PRISMA_SCHEMA_ENGINE_BINARY: join(root, "package.json") };
    tool("prisma", "prisma", ["generate"], { env, quiet: true });
  });
}

/** @returns {Promise<void>} */
export function buildServer() {
  const inputs = [LOCK, "package.json", "tsconfig.json", "server", "examples", "scripts/bundle.js"];
  return whenStale({ output: "dist", inputs }, () => {
    console.log("Building the server...");
    // In a child, because esbuild would stay resident in a process that goes on to be the server.
    run(process.execPath, [join(root, "scripts", "build-server.js")], { quiet: true });
  });
}

/** @returns {Promise<void>} */
export function buildSdk() {
  const output = "sdk/typescript/dist";
  return whenStale({ output, inputs: [LOCK, "sdk/typescript/src", "sdk/typescript/tsconfig.json"] }, () => {
    console.log("Building the SDK...");
    rmSync(join(root, output), { recursive: true, force: true });
    tool("typescript", "tsc", ["--project", "sdk/typescript"], { quiet: true });
  });
}

/** @returns {Promise<void>} */
function buildConsole() {
  const settings = [LOCK, "tsconfig.json", "next.config.js", "postcss.config.js"];
  const inputs = [...settings, "instrumentation-client.ts", "app", "components", "public", "server/contract"];
  return whenStale({ output: ".next", inputs }, () => {
    console.log("Building the console, which can take a minute...");
    tool("next", "next", ["build"], { env: { NODE_ENV: "production" }, quiet: true });
  });
}

/** @returns {Promise<void>} */
export async function prepare() {
  await install();
  await generate();
  await buildSdk();
}

/** @returns {Promise<void>} */
export async function build() {
  await prepare();
  await buildServer();
  await buildConsole();
}
