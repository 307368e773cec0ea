import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { build } from "esbuild";
import { bundleOptions } from "@/scripts/bundle.js";
import { packageRoot } from "@/server/boot/package-root";
import { startPrivatePostgres } from "@/server/boot/postgres/private-postgres";
import type { Teardown } from "@/server/boot/teardown";
import { type ServerProcess, spawnServer } from "../support/server-process";
import { simulateDisk } from "../support/simulated-disk";
import { createDatabaseOnTmpfs, type MountedDisk } from "./mounted-disk";
import { Outages } from "./outages";
import { type Protection, sabotage } from "./sabotage";

export const TOKEN = "chaos-admin-token-0123456789abcdef";
/** Without fsync a commit survives any end of Postgres's processes, though not of the machine. */
const POSTGRES = { fsync: "off", max_connections: "300" };
const REBOOT_PAUSE_MS = 100;

/** While a replica boots, `url` is still that of the process before it, where nothing listens. */
export type Replica = { url: string; process: ServerProcess; isBooting: boolean };
export type Cluster = Awaited<ReturnType<typeof startCluster>>;
type Shape = { replicas: number; without: Protection[]; onTmpfs?: boolean };

async function scratchFolder(parent: string, teardown: Teardown) {
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(join(parent, "watchbill-chaos-"));
  teardown.add(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** A Postgres of its own, and replicas of the real server that boot together on its empty database. */
export async function startCluster(shape: Shape, teardown: Teardown, stop: AbortSignal) {
  const outdir = await scratchFolder(join(packageRoot, "node_modules", ".cache"), teardown);
  const bundle = bundleOptions("tests/support/server-entry.ts", outdir);
  await build({ ...bundle, plugins: [sabotage(shape.without), ...(bundle.plugins ?? [])] });
  const folder = await scratchFolder(tmpdir(), teardown);
  let tmpfs: MountedDisk | undefined;
  teardown.add(() => tmpfs?.unmount());
  let postgres = await startPrivatePostgres(folder, POSTGRES);
  teardown.add(() => postgres.stop());
  if (shape.onTmpfs) tmpfs = await createDatabaseOnTmpfs(postgres.url);

  const outages = new Outages();
  const replicas: Replica[] = [];
  const everyProcess: ServerProcess[] = [];
  const crashes: string[] = [];
  const killed = new Set<ServerProcess>();
  /** How many faults hold each process frozen. It wakes when the last lets go. */
  const freezes = new Map<ServerProcess, number>();

  function kill(server: ServerProcess) {
    killed.add(server);
    return server.signal("SIGKILL");
  }
  teardown.add(async () => void (await Promise.all(everyProcess.map(kill))));

  /** A server may refuse to start during an outage. It is then started again, as a service manager would. */
  async function boot(place: number): Promise<void> {
    stop.throwIfAborted();
    const since = Date.now();
    const server = spawnServer([join(outdir, "server-entry.js")], {
      DATABASE_URL: tmpfs?.databaseUrl ?? postgres.url,
      WATCHBILL_DATA_DIR: join(folder, `replica-${place}`),
      WATCHBILL_SECRET: "chaos-secret-0123456789abcdef0123456789",
      WATCHBILL_ADMIN_TOKEN: TOKEN,
    });
    everyProcess.push(server);
    replicas[place] = { url: replicas[place]?.url, process: server, isBooting: true };
    try {
      replicas[place] = { url: (await server.ready).url, process: server, isBooting: false };
    } catch (error) {
      if (outages.msBetween(since, Date.now()) === 0) throw error;
      while (outages.isOn) await sleep(REBOOT_PAUSE_MS, undefined, { signal: stop });
      return boot(place);
    }
    server.exited.then((code) => killed.has(server) || crashes.push(`${code}: ${server.output.stderr.slice(-2000)}`));
  }
  await Promise.all(Array.from({ length: shape.replicas }, (_, place) => boot(place)));

  return {
    replicas,
    disk: tmpfs ?? (await simulateDisk(postgres.url)),
    outages,
    /** The exit code and last words of each replica that ended without being killed. */
    crashes,
    logs: () => everyProcess.map(({ output }) => output.stdout + output.stderr),
    isUp: ({ process, isBooting }: Replica) => !isBooting && !killed.has(process) && !freezes.get(process),
    async killAndReplace(place: number) {
      await kill(replicas[place].process);
      await boot(place);
    },
    async freezeDuring(frozen: Replica[], wait: () => Promise<unknown>) {
      const servers = frozen.map(({ process }) => process);
      for (const server of servers) {
        freezes.set(server, (freezes.get(server) ?? 0) + 1);
        void server.signal("SIGSTOP");
      }
      await wait();
      for (const server of servers) {
        freezes.set(server, (freezes.get(server) ?? 0) - 1);
        if (!freezes.get(server)) void server.signal("SIGCONT");
      }
    },
    /** SIGINT is Postgres's fast shutdown. SIGQUIT ends it at once, and it recovers from its log as after a crash. */
    async restartPostgres(signal: "SIGINT" | "SIGQUIT") {
      process.kill(Number.parseInt(await readFile(join(folder, "postgres", "postmaster.pid"), "utf8"), 10), signal);
      await postgres.exited;
      await postgres.stop();
      postgres = await startPrivatePostgres(folder, { ...POSTGRES, port: new URL(postgres.url).port });
    },
  };
}
