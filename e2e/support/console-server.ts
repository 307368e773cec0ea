import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "@/server/boot/package-root";
import { runServer } from "@/tests/support/server-handle";
import type { Env } from "@/tests/support/server-process";

export type ConsoleServer = Awaited<ReturnType<typeof startConsoleServer>>;

/** Starts the built product as a user would: with the console, a private Postgres and a data folder of its own. */
export async function startConsoleServer(env: Env = {}) {
  const dataDir = await mkdtemp(join(tmpdir(), "watchbill-e2e-"));
  const server = await runServer([join(packageRoot, "bin", "watchbill.js"), "serve"], {
    WATCHBILL_DATA_DIR: dataDir,
    ...env,
  });
  return Object.assign(server, {
    dataDir,
    async dispose() {
      await server.stop();
      await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
    },
  });
}
