import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { ensurePython } from "./machine.js";
import { root, run } from "./shell.js";
import { whenStale } from "./stamps.js";

const VENV = "node_modules/.cache/python";
const SDK_STAMP = `${VENV}/sdk`;
const REQUIREMENTS = "sdk/python/requirements-dev.txt";
const onWindows = process.platform === "win32";
const PIP = ["-m", "pip", "install", "--disable-pip-version-check"];

export const python = join(root, VENV, onWindows ? "Scripts/python.exe" : "bin/python");

/**
 * Makes an environment with the linter, the type checker and the SDK, which is installed as a user would install it.
 * @returns {Promise<void>}
 */
export async function preparePython() {
  await whenStale({ output: VENV, inputs: [REQUIREMENTS] }, () => {
    console.log("Making a Python environment...");
    rmSync(join(root, VENV), { recursive: true, force: true });
    run(ensurePython(), ["-m", "venv", VENV], { quiet: true });
    run(python, [...PIP, "--requirement", REQUIREMENTS], { quiet: true });
  });
  await whenStale({ output: SDK_STAMP, inputs: ["sdk/python/pyproject.toml", "sdk/python/src"] }, () => {
    mkdirSync(join(root, SDK_STAMP), { recursive: true });
    run(python, [...PIP, "./sdk/python"], { quiet: true });
  });
}

/**
 * @param {string} module
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export async function pythonTool(module, args) {
  await preparePython();
  run(python, ["-m", module, ...args]);
}
