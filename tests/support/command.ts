import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { build } from "esbuild";
import { afterAll, beforeAll } from "vitest";
import { bundleOptions } from "@/scripts/bundle.js";
import { packageRoot } from "@/server/boot/package-root";
import type { Env } from "./server-process";

/** The real `watchbill` command, with no variables but those given. */
export function useCommand() {
  let outdir: string;
  beforeAll(async () => {
    outdir = await mkdtemp(join(packageRoot, "node_modules", ".cache", "watchbill-command-"));
    await build(bundleOptions("server/boot/main.ts", outdir));
  });
  afterAll(() => rm(outdir, { recursive: true }));

  return async (args: string[], env: Env, input = "") => {
    const child = spawn(process.execPath, [join(outdir, "main.js"), ...args], {
      env: { PATH: process.env.PATH, NODE_ENV: "production", ...env },
    });
    child.stdin.on("error", () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    return { code: code as number, stdout, stderr };
  };
}
