import { existsSync } from "node:fs";
import { mkdtemp, readdir, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { packageRoot } from "@/server/boot/package-root";
import { runServer, type ServerHandle } from "@/tests/support/server-handle";
import type { Env } from "@/tests/support/server-process";

/** With PROFILE_DIR set, the server leaves a CPU profile there. */
const PROFILING = process.env.PROFILE_DIR ? ["--cpu-prof", `--cpu-prof-dir=${process.env.PROFILE_DIR}`] : [];

export type Checkout = { name: "watchbill" | "baseline"; root: string };

export const THIS_CHECKOUT: Checkout = { name: "watchbill", root: packageRoot };

/** This checkout and, to compare it with, the one that WATCHBILL_BENCH_BASELINE names. */
export function checkouts(): Checkout[] {
  const baseline = process.env.WATCHBILL_BENCH_BASELINE;
  if (!baseline) return [THIS_CHECKOUT];
  if (!existsSync(join(baseline, "server", "store", "generated")))
    throw new Error(`WATCHBILL_BENCH_BASELINE: ${baseline} is not a built checkout. Run "npm run build" there.`);
  return [THIS_CHECKOUT, { name: "baseline", root: resolve(baseline) }];
}

/** The bundle finds its dependencies and migrations through links, so nothing is written into the checkout. */
async function bundle(root: string, folder: string): Promise<string> {
  for (const entry of await readdir(root)) await symlink(join(root, entry), join(folder, entry));
  const { bundleOptions }: typeof import("@/scripts/bundle.js") = await import(
    pathToFileURL(join(root, "scripts", "bundle.js")).href
  );
  const outdir = join(folder, "bench-bundle");
  await build(bundleOptions("tests/support/server-entry.ts", outdir));
  return join(outdir, "server-entry.js");
}

/**
 * Lends `measure` the real server, bundled from the source as it stands and in a process of its own. It has no console,
 * and its private Postgres has the product's own settings, fsync included.
 */
export async function withBenchServer<Result>(
  measure: (server: ServerHandle) => Promise<Result>,
  env: Env = {},
  root: string = packageRoot,
): Promise<Result> {
  const bundleDir = await mkdtemp(join(tmpdir(), "watchbill-bench-"));
  const dataDir = await mkdtemp(join(tmpdir(), "watchbill-bench-"));
  let server: ServerHandle | undefined;
  try {
    server = await runServer([...PROFILING, await bundle(root, bundleDir)], { WATCHBILL_DATA_DIR: dataDir, ...env });
    return await measure(server);
  } finally {
    await server?.stop();
    for (const folder of [bundleDir, dataDir]) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
