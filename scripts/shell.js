import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** @typedef {{ env?: Record<string, string>, quiet?: boolean, shell?: boolean }} RunOptions */

const OFFLINE = { NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

/**
 * Runs a command in the package, and exits if it fails. With `quiet`, its output is shown only then.
 * @param {string} command
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {void}
 */
export function run(command, args, { env = {}, quiet = false, shell = false } = {}) {
  const result = spawnSync(command, args, {
    cwd: root,
    env: { ...process.env, ...OFFLINE, ...env },
    stdio: quiet ? "pipe" : "inherit",
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    shell,
  });
  if (result.status === 0) return;
  if (quiet) console.error(`${result.stdout || ""}${result.stderr || ""}`);
  console.error(`\`${[command, ...args].join(" ")}\` failed${result.error ? ` (${result.error.message})` : ""}.`);
  process.exit(result.status || 1);
}

/**
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {void}
 */
export function npm(args, options) {
  run("npm", args, { ...options, shell: process.platform === "win32" });
}

/**
 * Runs a dependency's command through this Node, which needs neither a shell nor npm's PATH.
 * @param {string} packageName
 * @param {string} command
 * @param {string[]} args
 * @param {RunOptions} [options]
 * @returns {void}
 */
export function tool(packageName, command, args, options) {
  const folder = join(root, "node_modules", packageName);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  run(process.execPath, [join(folder, typeof bin === "string" ? bin : bin[command]), ...args], options);
}
