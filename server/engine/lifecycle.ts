import { setTimeout as sleep } from "node:timers/promises";
import { DBOS, type DLogger } from "@dbos-inc/dbos-sdk";
import { log } from "@/server/log";
import { databaseAnswers } from "@/server/store/database";
import { exclusively } from "@/server/store/exclusive";
import { onNotice } from "@/server/store/notices";
import { openSidePool } from "@/server/store/pools";
import { Relay } from "@/server/store/relay";
import { Executor } from "./executor";
import { Housekeeper } from "./housekeeper";
import { Courier } from "./notify/courier";
import { noteDone, overdueDuties } from "./pulse";
import { sweep } from "./sweep";

/** How long a shutdown waits for tool calls that are under way. Cutting a `write` short would leave it unknown. */
const DRAIN_MS = 10_000;
const HEALTH_TIMEOUT_MS = 3000;

const dbosLog = log.child({ from: "dbos" });
const logger: DLogger = {
  debug: (entry) => dbosLog.trace(entry),
  info: (entry) => dbosLog.debug(entry),
  warn: (entry) => dbosLog.warn(entry),
  error: (entry) => dbosLog.error(entry),
};

let running:
  | { executor: Executor; courier: Courier; relay: Relay; housekeeper: Housekeeper; pool: { end(): Promise<void> } }
  | undefined;

function scheduled(
  name: string,
  schedule: string,
  job: () => Promise<void>,
): Parameters<typeof DBOS.applySchedules>[0][0] {
  const workflowFn = DBOS.registerWorkflow(() => DBOS.runStep(job, { name }), { name });
  return { scheduleName: name, schedule, workflowFn };
}

let extraSweeps: Promise<void> | undefined;

/** DBOS's schedule sweeps every 2 s, and cannot go below whole seconds. */
async function sweepMoreOften(executor: string, everyMs: number): Promise<void> {
  for (await sleep(everyMs); running; await sleep(everyMs)) {
    await sweep(executor).catch((err) => log.warn({ err }, "could not sweep"));
  }
}

export async function startEngine(databaseUrl: string, reconcileMs: number, retentionDays?: number): Promise<void> {
  const executor = new Executor();
  const courier = new Courier(executor.id);
  const relay = new Relay(databaseUrl, executor.id);
  const housekeeper = new Housekeeper(retentionDays);
  const pool = openSidePool(databaseUrl);
  const schedules = [
    scheduled("sweep", "*/2 * * * * *", () => sweep(executor.id)),
    scheduled("prune", "0 0 * * * *", () => housekeeper.tidy()),
  ];
  DBOS.setConfig({
    name: "watchbill",
    systemDatabaseUrl: databaseUrl,
    systemDatabasePool: pool,
    executorID: executor.id,
    // No workflow is ever replayed: each begins from our tables, so any release can follow any other.
    applicationVersion: "1",
    runMigrations: false,
    runAdminServer: false,
    useListenNotify: false,
    logger,
  });
  await exclusively(databaseUrl, "dbos", async () => {
    await DBOS.migrate(databaseUrl);
    await DBOS.launch();
    await DBOS.applySchedules(schedules);
  });
  running = { executor, courier, relay, housekeeper, pool };
  // Any replica may be the one that sweeps.
  onNotice(({ type }) => type === "swept" && noteDone("sweep"));
  await relay.open();
  log.info({ replica: executor.id }, "joined the database");
  executor.start();
  courier.start();
  await sweep(executor.id);
  if (reconcileMs < 2000) extraSweeps = sweepMoreOften(executor.id, reconcileMs);
  void housekeeper.tidy();
}

export async function stopEngine(): Promise<void> {
  if (!running) return;
  const { executor, courier, relay, housekeeper, pool } = running;
  running = undefined;
  executor.leave();
  courier.leave();
  await Promise.all([housekeeper.leave(), extraSweeps]);
  await DBOS.shutdown({ workflowCompletionTimeoutMS: DRAIN_MS });
  executor.stop();
  await pool.end();
  await relay.close();
}

function engineFaults(): string[] {
  if (!running || !DBOS.isInitialized()) return ["The engine is not running."];
  return [...(running.relay.connected ? [] : ["The connection for notices is down."]), ...overdueDuties()];
}

/** The one judgement behind /health, the dashboard, the metrics and the heartbeat. */
export async function engineHealth(): Promise<{ database: boolean; engine: boolean; faults: string[] }> {
  const database = await databaseAnswers(HEALTH_TIMEOUT_MS);
  const faults = engineFaults();
  return {
    database,
    engine: faults.length === 0,
    faults: database ? faults : ["The database is not answering.", ...faults],
  };
}
