import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { bundleOptions } from "@/scripts/bundle.js";
import { packageRoot } from "@/server/boot/package-root";
import { runServer, type ServerHandle } from "@/tests/support/server-handle";
import type { Env } from "@/tests/support/server-process";

/** With PROFILE_DIR set, the server leaves a CPU profile there. */
const PROFILING = process.env.PROFILE_DIR ? ["--cpu-prof", `--cpu-prof-dir=${process.env.PROFILE_DIR}`] : [];

/**
 * Lends `measure` the real server, bundled from the source as it stands and in a process of its own. It has no console,
 * and its private Postgres has the product's own settings, fsync included.
 */
export async function withBenchServer<Result>(
  measure: (server: ServerHandle) => Promise<Result>,
  env: Env = {},
): Promise<Result> {
  const cache = join(packageRoot, "node_modules", ".cache");
  await mkdir(cache, { recursive: true });
  const outdir = await mkdtemp(join(cache, "watchbill-bench-"));
  const dataDir = await mkdtemp(join(tmpdir(), "watchbill-bench-"));
  let server: ServerHandle | undefined;
  try {
    await build(bundleOptions("tests/support/server-entry.ts", outdir));
    server = await runServer([...PROFILING, join(outdir, "server-entry.js")], { WATCHBILL_DATA_DIR: dataDir, ...env });
    return await measure(server);
  } finally {
    await server?.stop();
    for (const folder of [outdir, dataDir]) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
