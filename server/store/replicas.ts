import { randomUUID } from "node:crypto";
import type pg from "pg";
import { log } from "@/server/log";

/** This process. Each of its connections has this in its name, and the one for notices has nothing else. */
export const REPLICA = `watchbill-${randomUUID()}`;
/** Matches that connection of any replica. */
export const REPLICA_NAMES = "^watchbill-[0-9a-f-]{36}$";

/** Not a setting of the pool, which one in the URL would override. A failure also fails the statement behind it. */
export function nameSession(connection: pg.PoolClient, replica: string): void {
  connection.query("SELECT set_config('application_name', $1, false)", [`pool of ${replica}`]).catch(() => {});
}

/** Less than a lease, so that a replica which was held up by a frozen one's locks keeps its own work. */
export const SILENCE_SECONDS = 10;

const ROLL_CALL = `
  WITH session AS MATERIALIZED (
    SELECT pid, replica, application_name = replica AS calls_in,
      coalesce(state_change < cutoff, false) AS quiet, xact_start < cutoff AS lingers
    FROM pg_stat_activity, substring(application_name FROM 'watchbill-[0-9a-f-]{36}') AS replica,
      (SELECT now() - interval '${SILENCE_SECONDS} seconds' AS cutoff) AS clock
    WHERE datname = current_database() AND usename = session_user AND replica IS NOT NULL),
  present AS (SELECT replica FROM session WHERE calls_in AND NOT quiet),
  silent AS (SELECT replica, pid FROM session WHERE calls_in AND quiet),
  evicted AS MATERIALIZED (
    SELECT replica, pg_terminate_backend(pid) FROM session
    WHERE pid IN (SELECT pid FROM silent)
      OR (replica NOT IN (SELECT replica FROM present) AND (lingers OR replica IN (SELECT replica FROM silent))))
  SELECT ARRAY(SELECT DISTINCT replica FROM present) AS present, ARRAY(SELECT DISTINCT replica FROM evicted) AS evicted`;

let present: string[] = [];

/** As of the last roll call. */
export function replicaCount(): number {
  return Math.max(1, present.length);
}

/**
 * Shows that this replica is awake, and ends every session of one that is not, which frees its locks all at once.
 * A time-out on idle transactions would not do: each of a frozen replica's sessions that was waiting for a lock would
 * get it in turn, and hold it for the whole time-out. Resolves to whether a replica has gone since the last call.
 */
export async function callRoll(client: pg.Client): Promise<boolean> {
  const [roll] = (await client.query({ name: "roll call", text: ROLL_CALL })).rows as [
    { present: string[]; evicted: string[] },
  ];
  for (const replica of roll.evicted) log.warn({ replica }, "ended the sessions of a replica that fell silent");
  const someHaveGone = present.some((replica) => !roll.present.includes(replica));
  present = roll.present;
  return someHaveGone;
}
