import { randomUUID } from "node:crypto";
import pg from "pg";
import type { ServerHandle } from "@/tests/support/server-handle";
import { withPostgres } from "./bench-postgres";
import { type Checkout, withBenchServer } from "./bench-server";
import { spreadOf } from "./sampling";

export type Served<Entry> = Entry & { server: ServerHandle; databaseUrl: string };

export async function runSql(databaseUrl: string, text: string, values?: unknown[]): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await client.query(text, values).finally(() => client.end());
}

/** Lends `measure` a server for each entry, all on one Postgres and each with a database of its own. */
export function withServers<Entry extends Checkout, Result>(
  entries: Entry[],
  measure: (served: Served<Entry>[], postgresUrl: string) => Promise<Result>,
): Promise<Result> {
  async function startRest(served: Served<Entry>[], postgresUrl: string): Promise<Result> {
    const entry = entries[served.length];
    if (!entry) return measure(served, postgresUrl);
    const database = `bench_${randomUUID().replaceAll("-", "")}`;
    await runSql(postgresUrl, `CREATE DATABASE ${database}`);
    const databaseUrl = new URL(database, postgresUrl).href;
    return withBenchServer(
      (server) => startRest([...served, { ...entry, server, databaseUrl }], postgresUrl),
      { DATABASE_URL: databaseUrl },
      entry.root,
    );
  }
  return withPostgres((postgresUrl) => startRest([], postgresUrl), { max_connections: "300" });
}

/** Each round starts with the next contender, so that a change in the machine's speed falls on all alike. */
export function inTurn<Item>(items: Item[], round: number): Item[] {
  const first = round % items.length;
  return [...items.slice(first), ...items.slice(0, first)];
}

/** Prints how two contenders compare, round by round, and fails the process if the median misses the target. */
export function compare(
  label: string,
  [ours, theirs]: [number[], number[]],
  target?: { atLeast: number } | { atMost: number },
): void {
  const ratios = ours.map((figure, round) => figure / (theirs[round] ?? Number.NaN));
  const { p50, max } = spreadOf(ratios);
  const range = ratios.length > 1 ? ` (${Math.min(...ratios).toFixed(2)} to ${max.toFixed(2)} by round)` : "";
  const figure = `${label}: ${p50.toFixed(2)} times${range}`;
  if (!target) {
    console.log(figure);
    return;
  }
  const [isMet, bound] =
    "atLeast" in target
      ? [p50 >= target.atLeast, `at least ${target.atLeast}`]
      : [p50 <= target.atMost, `at most ${target.atMost}`];
  console.log(`${figure}; target ${bound}: ${isMet ? "met" : "MISSED"}`);
  if (!isMet) process.exitCode = 1;
}
