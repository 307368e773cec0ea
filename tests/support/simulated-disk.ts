import pg from "pg";

/**
 * The disk under a database's tables. While it is full Postgres stays up, as when its write-ahead log is on another
 * disk: reads work, and so may a write that fits in a page that exists already.
 */
export type Disk = { fill(): Promise<void>; free(): Promise<void> };

const QUOTAS = `
  CREATE SCHEMA disk;
  CREATE TABLE disk.quota (relation oid PRIMARY KEY, bytes bigint NOT NULL);
  CREATE SEQUENCE disk.refusals;
  CREATE FUNCTION disk.check_quota() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    IF EXISTS (SELECT FROM disk.quota WHERE relation = TG_RELID AND pg_total_relation_size(relation) > bytes) THEN
      PERFORM nextval('disk.refusals');
      RAISE disk_full USING MESSAGE = format('could not extend %s: No space left on device', TG_RELID::regclass);
    END IF;
    RETURN NULL;
  END $$`;

const TABLES = "SELECT relid FROM pg_stat_user_tables WHERE schemaname <> 'disk'";

async function connected<Result>(databaseUrl: string, work: (client: pg.Client) => Promise<Result>): Promise<Result> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return work(client).finally(() => client.end());
}

/**
 * Needs no mount, and so no privilege. While it is full, Postgres raises its own `disk_full` for a write to any table
 * that has grown since, and refuses temporary files. The tables must exist already. The limit on temporary files holds
 * for the whole cluster, which must therefore be the caller's own.
 */
export async function simulateDisk(databaseUrl: string): Promise<Disk & { refusals(): Promise<number> }> {
  await connected(databaseUrl, async (client) => {
    await client.query(QUOTAS);
    const { rows } = await client.query<{ name: string }>(
      `SELECT relid::regclass::text AS name FROM (${TABLES}) tables`,
    );
    // One transaction for each, as holding several of these locks could deadlock with the server.
    for (const { name } of rows)
      await client.query(
        `CREATE TRIGGER quota AFTER INSERT OR UPDATE ON ${name} FOR EACH ROW EXECUTE FUNCTION disk.check_quota()`,
      );
  });
  const runEach = (...statements: string[]) =>
    connected(databaseUrl, async (client) => {
      for (const statement of statements) await client.query(statement);
    });
  return {
    fill: () =>
      runEach(
        "ALTER SYSTEM SET temp_file_limit = 0",
        "SELECT pg_reload_conf()",
        `INSERT INTO disk.quota SELECT relid, pg_total_relation_size(relid) FROM (${TABLES}) tables`,
      ),
    free: () => runEach("ALTER SYSTEM RESET temp_file_limit", "SELECT pg_reload_conf()", "DELETE FROM disk.quota"),
    /** How many writes have failed. A sequence keeps count, since a rollback does not undo it. */
    refusals: () =>
      connected(databaseUrl, async (client) => {
        const { rows } = await client.query("SELECT last_value::int * is_called::int AS count FROM disk.refusals");
        return rows[0].count;
      }),
  };
}
