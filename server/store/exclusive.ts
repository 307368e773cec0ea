import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const POLL_MS = 100;

/**
 * Runs `work` while no other replica runs work of the same name. The lock is polled: a session that waits for one
 * holds a snapshot, and so deadlocks with any `CREATE INDEX CONCURRENTLY` that the holder runs.
 */
export async function exclusively(connectionString: string, name: string, work: () => Promise<void>): Promise<void> {
  const client = new pg.Client({ connectionString });
  await client.connect();
  try {
    const query = "SELECT pg_try_advisory_lock(hashtext($1)) AS locked";
    while (!(await client.query<{ locked: boolean }>(query, [name])).rows[0]?.locked) await sleep(POLL_MS);
    await work();
  } finally {
    await client.end();
  }
}
