import { setTimeout as sleep } from "node:timers/promises";
import type { Cluster } from "./cluster";

export const TAKEOVER_SECONDS = 30;
const SHORT_FREEZE_MS = 2000;
const POLL_MS = 100;

export type Blow = {
  /** Delegations that were being worked on by whatever was struck. */
  working: number;
  /** Transactions that a frozen replica had open. */
  transactions?: number;
  /** Until the other replica had relieved it of all of them. Infinity if it had not in time. */
  takeoverSeconds?: number;
};

type Fault = (cluster: Cluster, place: number) => Promise<Blow>;

function workingOn(cluster: Cluster, place: number) {
  return cluster.count("delegation WHERE state = 'working' AND executor = $1", [cluster.replicas[place].id]);
}

function transactionsOf(cluster: Cluster, place: number) {
  const open = "pg_stat_activity WHERE xact_start IS NOT NULL AND strpos(application_name, $1) > 0";
  return cluster.count(open, [cluster.replicas[place].id]);
}

/** Waits for as long as the replica has either work or a session. */
async function takeover(cluster: Cluster, place: number, since: number) {
  const seconds = () => (performance.now() - since) / 1000;
  const sessions = () => cluster.count("pg_stat_activity WHERE application_name = $1", [cluster.replicas[place].id]);
  while ((await workingOn(cluster, place)) + (await sessions()) > 0) {
    if (seconds() > TAKEOVER_SECONDS) return Number.POSITIVE_INFINITY;
    await sleep(POLL_MS);
  }
  return seconds();
}

const kill: Fault = async (cluster, place) => {
  const since = performance.now();
  await cluster.kill(place);
  const working = await workingOn(cluster, place);
  const takeoverSeconds = await takeover(cluster, place, since);
  await cluster.replace(place);
  return { working, takeoverSeconds };
};

function freeze(untilTakenOver: boolean): Fault {
  return async (cluster, place) => {
    const since = performance.now();
    const { signal } = cluster.replicas[place].process;
    void signal("SIGSTOP");
    const blow: Blow = { working: await workingOn(cluster, place), transactions: await transactionsOf(cluster, place) };
    if (untilTakenOver) blow.takeoverSeconds = await takeover(cluster, place, since);
    else await sleep(SHORT_FREEZE_MS);
    void signal("SIGCONT");
    return blow;
  };
}

function restartPostgres(signal: "SIGINT" | "SIGQUIT"): Fault {
  return async (cluster) => {
    const working = await cluster.count("delegation WHERE state = 'working'");
    await cluster.restartPostgres(signal);
    return { working };
  };
}

export const FAULTS = {
  "kill -9": kill,
  "frozen until taken over": freeze(true),
  "frozen for 2 s": freeze(false),
  "Postgres restart": restartPostgres("SIGINT"),
  "Postgres crash": restartPostgres("SIGQUIT"),
};

export type FaultKind = keyof typeof FAULTS;
