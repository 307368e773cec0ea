import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { context, type Plugin } from "esbuild";
import { readConfig } from "@/server/boot/config";
import { makeDataFolder } from "@/server/boot/data-folder";
import { packageRoot } from "@/server/boot/package-root";
import { type PrivatePostgres, startPrivatePostgres } from "@/server/boot/postgres/private-postgres";
import { StartError } from "@/server/boot/start-error";
import { bundleOptions } from "./bundle.js";

const outdir = join(packageRoot, "node_modules", ".cache", "watchbill-dev");

/** Postgres belongs to the watcher, so that it stays up while the server restarts. */
async function startPostgres(): Promise<PrivatePostgres | null> {
  try {
    const { databaseUrl, dataDir } = readConfig(process.env);
    if (databaseUrl) return null;
    await makeDataFolder(dataDir);
    return await startPrivatePostgres(dataDir);
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}

const postgres = await startPostgres();
let server: ChildProcess | undefined;

async function stopServer(): Promise<void> {
  if (server?.kill("SIGTERM")) await once(server, "exit");
}

const restartServer: Plugin = {
  name: "restart-server",
  setup: (build) =>
    build.onEnd(async ({ errors }) => {
      if (errors.length > 0) return;
      await stopServer();
      server = spawn(process.execPath, ["--enable-source-maps", join(outdir, "main.js"), "serve"], {
        env: { ...process.env, WATCHBILL_DEV: "1", ...(postgres && { DATABASE_URL: postgres.url }) },
        stdio: "inherit",
      });
    }),
};

// Without splitting, a rebuild replaces one file and leaves no old chunks behind.
const options = { ...bundleOptions("server/boot/main.ts", outdir), splitting: false, plugins: [restartServer] };
const watcher = await context(options);
await watcher.watch();

await new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve).on("SIGHUP", resolve));
// Ctrl-C reaches esbuild's own process too, after which it cannot answer.
watcher.dispose().catch(() => {});
await stopServer();
await postgres?.stop();
process.exit(0);
