import { randomUUID } from "node:crypto";
import type pg from "pg";
import { log } from "@/server/log";
import { db, type Queryable, read, sql } from "./database";

/** This process. Each of its connections has this in its name, and the one for notices has nothing else. */
export const REPLICA = `watchbill-${randomUUID()}`;
/** Matches that connection of any replica. */
export const REPLICA_NAMES = "^watchbill-[0-9a-f-]{36}$";

/** A replica that has not checked in for this long is taken to be frozen. */
export const SILENCE_SECONDS = 10;

const CHECK_IN = `
  WITH session AS MATERIALIZED (
    SELECT pid, replica, application_name = replica AS checks_in,
      coalesce(state_change < cutoff, false) AS quiet, xact_start < cutoff AS lingers
    FROM pg_stat_activity, substring(application_name FROM 'watchbill-[0-9a-f-]{36}') AS replica,
      (SELECT now() - interval '${SILENCE_SECONDS} seconds' AS cutoff) AS clock
    WHERE datname = current_database() AND usename = session_user AND replica IS NOT NULL),
  present AS (SELECT replica FROM session WHERE checks_in AND NOT quiet),
  silent AS (SELECT replica, pid FROM session WHERE checks_in AND quiet),
  evicted AS MATERIALIZED (
    SELECT replica, pg_terminate_backend(pid) FROM session
    WHERE pid IN (SELECT pid FROM silent)
      OR (replica NOT IN (SELECT replica FROM present) AND (lingers OR replica IN (SELECT replica FROM silent))))
  SELECT ARRAY(SELECT DISTINCT replica FROM present) AS present, ARRAY(SELECT DISTINCT replica FROM evicted) AS evicted`;

let present: string[] = [];

/** As of the last check-in. */
export function replicaCount(): number {
  return Math.max(1, present.length);
}

/** The replicas whose connection for notices is open at this moment. */
export async function connectedReplicas(on: Queryable = db()): Promise<string[]> {
  const rows = await read<{ name: string }>(
    on,
    sql`SELECT DISTINCT application_name AS name FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ ${REPLICA_NAMES}`,
  );
  return rows.map(({ name }) => name);
}

/**
 * Running this query shows that the replica is awake. It also ends every session of one that is not, which frees its
 * locks all at once. A time-out on idle transactions would not do: each of a frozen replica's sessions that was waiting
 * for a lock would get it in turn, and hold it for the whole time-out. Resolves to whether a replica has gone.
 */
export async function checkIn(client: pg.Client): Promise<boolean> {
  const [found] = (await client.query({ name: "check in", text: CHECK_IN })).rows as [
    { present: string[]; evicted: string[] },
  ];
  for (const replica of found.evicted) log.warn({ replica }, "ended the sessions of a replica that fell silent");
  const someHaveGone = present.some((replica) => !found.present.includes(replica));
  present = found.present;
  return someHaveGone;
}
