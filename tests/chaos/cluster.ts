import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import pg from "pg";
import { bundleOptions } from "@/scripts/bundle.js";
import { packageRoot } from "@/server/boot/package-root";
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";
import type { Teardown } from "@/server/boot/teardown";
import { type ServerProcess, spawnServer } from "../support/server-process";
import { type Protection, sabotage } from "./sabotage";

export const TOKEN = "chaos-admin-token-0123456789abcdef";
/** Without fsync a commit survives any end of Postgres's processes, though not of the machine. */
const POSTGRES = { fsync: "off", max_connections: "200" };

export type Replica = { id: string; url: string; process: ServerProcess };
export type Cluster = Awaited<ReturnType<typeof startCluster>>;

async function scratchFolder(parent: string, teardown: Teardown) {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, "watchbill-chaos-"));
  teardown.add(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A Postgres of its own, and two replicas of the real server that boot together on its empty database. */
export async function startCluster(without: Protection[], teardown: Teardown) {
  const outdir = await scratchFolder(join(packageRoot, "node_modules", ".cache"), teardown);
  await build({ ...bundleOptions("tests/support/server-entry.ts", outdir), plugins: [sabotage(without)] });
  const folder = await scratchFolder(tmpdir(), teardown);
  let postgres = await startPrivatePostgres(folder, POSTGRES);
  teardown.add(() => postgres.stop());
  const pool = new pg.Pool({ connectionString: postgres.url, max: 2 }).on("error", () => {});
  teardown.add(() => pool.end());

  const everyProcess: ServerProcess[] = [];
  const crashes: string[] = [];
  const killed = new Set<ServerProcess>();
  function kill(server: ServerProcess) {
    killed.add(server);
    return server.signal("SIGKILL");
  }
  teardown.add(async () => void (await Promise.all(everyProcess.map(kill))));

  async function boot(place: number): Promise<Replica> {
    const server = spawnServer([join(outdir, "server-entry.js")], {
      DATABASE_URL: postgres.url,
      WATCHBILL_DATA_DIR: join(folder, `replica-${place}`),
      WATCHBILL_SECRET: "chaos-secret-0123456789abcdef0123456789",
      WATCHBILL_ADMIN_TOKEN: TOKEN,
    });
    everyProcess.push(server);
    server.exited.then((code) => killed.has(server) || crashes.push(`${code}: ${server.output.stderr.slice(-2000)}`));
    const { url } = await server.ready;
    const id = /"replica":"([^"]+)"[^\n]*joined the database/.exec(server.output.stdout + server.output.stderr)?.[1];
    if (!id) throw new Error("A replica did not log its name.");
    return { id, url, process: server };
  }
  const replicas = await Promise.all([boot(0), boot(1)]);

  return {
    replicas,
    /** The exit code and last words of each replica that ended without being killed. */
    crashes,
    logs: () => everyProcess.map(({ output }) => output.stdout + output.stderr).join(""),
    kill: (place: number) => kill(replicas[place].process),
    async replace(place: number) {
      replicas[place] = await boot(place);
    },
    count: async (rows: string, values: unknown[] = []): Promise<number> =>
      (await pool.query(`SELECT count(*)::int FROM ${rows}`, values)).rows[0].count,
    /** SIGINT is Postgres's fast shutdown. SIGQUIT ends it at once, and it recovers from its log as after a crash. */
    async restartPostgres(signal: "SIGINT" | "SIGQUIT") {
      process.kill(Number.parseInt(await readFile(join(folder, "postgres", "postmaster.pid"), "utf8"), 10), signal);
      await postgres.exited;
      await postgres.stop();
      postgres = await startPrivatePostgres(folder, { ...POSTGRES, port: new URL(postgres.url).port });
    },
  };
}
