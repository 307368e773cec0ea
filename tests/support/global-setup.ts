import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import type { TestProject } from "vitest/node";
import { bundleOptions } from "@/scripts/bundle.js";
import { startScratchPostgres } from "@/scripts/scratch-postgres";
import { packageRoot } from "@/server/boot/package-root";

declare module "vitest" {
  interface ProvidedContext {
    postgresUrl: string;
    serverEntry: string;
    scratchFolder: string;
  }
}

export default async function setup(project: TestProject) {
  const cache = join(packageRoot, "node_modules", ".cache");
  await mkdir(cache, { recursive: true });
  const outdir = await mkdtemp(join(cache, "watchbill-test-"));
  const bundle = async () => void (await build(bundleOptions("tests/support/server-entry.ts", outdir)));
  await bundle();
  project.onTestsRerun(bundle);

  const postgres = await startScratchPostgres();
  const scratchFolder = await mkdtemp(join(tmpdir(), "watchbill-test-"));
  project.provide("postgresUrl", postgres.url);
  project.provide("serverEntry", join(outdir, "server-entry.js"));
  project.provide("scratchFolder", scratchFolder);

  return async () => {
    await postgres.stop();
    for (const folder of [outdir, scratchFolder]) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
