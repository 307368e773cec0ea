import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { ServerHandle } from "@/tests/support/server-handle";
import { withPostgres } from "../support/bench-postgres";
import { withBenchServer } from "../support/bench-server";
import { jsonClient } from "../support/json-client";
import { cpuSeconds, parentOf, residentMegabytes } from "../support/processes";
import { sample } from "../support/sampling";
import { deskResources } from "./desk";
import { startFarSide } from "./far-side";
import { TASK } from "./workload";

const WAITING = 10_000;
/** V8 gives back the heap that a rush made it take up to 100 s later. */
const SETTLE_SECONDS = 120;
const SOON_SECONDS = 40;
const WINDOW_SECONDS = 20;
const MOST_GROWTH = 1.2;
const MOST_CPU = 0.05;

type Rest = { statements: number; megabytes: number; cpu: number };

async function numberFrom(client: pg.Client, query: string): Promise<number> {
  return Number(Object.values((await client.query(query)).rows[0])[0]);
}

async function atRest(name: string, server: ServerHandle, client: pg.Client): Promise<Rest> {
  const postmaster = parentOf(await numberFrom(client, "SELECT pg_backend_pid()"));
  const read = async (): Promise<number[]> => [
    await numberFrom(client, "SELECT sum(calls) FROM pg_stat_statements"),
    cpuSeconds(server.pid()),
    cpuSeconds(postmaster),
  ];
  await sleep(SOON_SECONDS * 1000);
  const soon = residentMegabytes(server.pid());
  await sleep((SETTLE_SECONDS - SOON_SECONDS) * 1000);
  const before = await read();
  await sleep(WINDOW_SECONDS * 1000);
  const [statements = 0, cpu = 0, databaseCpu = 0] = (await read()).map(
    (now, at) => (now - (before[at] ?? 0)) / WINDOW_SECONDS,
  );
  const megabytes = residentMegabytes(server.pid());
  const cores = `${(cpu * 100).toFixed(1)}% of a core, and Postgres ${(databaseCpu * 100).toFixed(1)}%`;
  const memory = `${megabytes.toFixed(0)} MB (${soon.toFixed(0)} MB after ${SOON_SECONDS} s)`;
  console.log(`${name}: ${statements.toFixed(1)} statements/s, ${memory}, ${cores}`);
  return { statements, megabytes, cpu };
}

async function measure(server: ServerHandle, client: pg.Client): Promise<boolean> {
  await server.api.post("/apply", deskResources(far, { limit: 0 }));
  const none = await atRest("none waiting", server, client);
  const send = jsonClient(server.url, server.token);
  await sample(WAITING, 16, () => send("POST", "/runs", { task: TASK, capability: "refunds" }));
  while ((await numberFrom(client, "SELECT count(*) FROM run WHERE status = 'waiting'")) < WAITING) await sleep(1000);
  const many = await atRest(`${WAITING} waiting, in the process that started them`, server, client);
  await server.restart();
  const restarted = await atRest(`${WAITING} waiting, after a restart`, server, client);
  const isFlat = ({ statements, megabytes }: Rest): boolean =>
    statements <= none.statements * MOST_GROWTH && megabytes <= none.megabytes * MOST_GROWTH;
  return none.cpu < MOST_CPU && isFlat(many) && isFlat(restarted);
}

console.log("at rest (targets: under 5% of a core; statements and memory within 20% of none waiting)");
const far = await startFarSide();
const met = await withPostgres(
  async (DATABASE_URL) => {
    const client = new pg.Client(DATABASE_URL);
    await client.connect();
    await client.query("CREATE SCHEMA counting; CREATE EXTENSION pg_stat_statements SCHEMA counting");
    await client.query("SET search_path = public, counting");
    return withBenchServer((server) => measure(server, client), { DATABASE_URL }).finally(() => client.end());
  },
  { shared_preload_libraries: "pg_stat_statements" },
).finally(far.close);
process.exitCode = met ? 0 : 1;
