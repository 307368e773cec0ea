import pg from "pg";
import { onTestFinished } from "vitest";
import { query } from "./postgres";

/** Keeps `statement` uncommitted, with its locks, until the returned function is called or the test ends. */
export async function holdLocks(databaseUrl: string, statement: string) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN; ${statement}`);
  return () => client.query("COMMIT");
}

/** The sessions of this database that wait for the lock on a table, or for an advisory one. */
export function waitingFor(databaseUrl: string, lock: string) {
  const text = `SELECT pid FROM pg_locks WHERE NOT granted AND coalesce(relation::regclass::text, locktype) = $1
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
  return query(databaseUrl, text, [lock]);
}
