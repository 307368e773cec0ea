import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const POLL_MS = 50;

/** The first is the lock that Prisma's own `migrate deploy` takes. */
const LOCKS = { migrations: 72707369, dbos: 72707370 };
type Lock = keyof typeof LOCKS;

/**
 * Held until the session ends or releases it. It is polled: a session that waits for a lock holds a snapshot, and so
 * deadlocks with any `CREATE INDEX CONCURRENTLY` that another replica runs.
 */
export async function takeLock(client: pg.Client, lock: Lock): Promise<void> {
  const query = "SELECT pg_try_advisory_lock($1) AS taken";
  while (!(await client.query<{ taken: boolean }>(query, [LOCKS[lock]])).rows[0]?.taken) await sleep(POLL_MS);
}

export async function releaseLock(client: pg.Client, lock: Lock): Promise<void> {
  await client.query("SELECT pg_advisory_unlock($1)", [LOCKS[lock]]);
}

/** Runs `work` while no other replica has the lock. */
export async function exclusively(connectionString: string, lock: Lock, work: () => Promise<void>): Promise<void> {
  const client = new pg.Client({ connectionString });
  await client.connect();
  try {
    await takeLock(client, lock);
    await work();
  } finally {
    await client.end();
  }
}
