import type pg from "pg";
import copy from "pg-copy-streams";
import { releaseLock, takeLock } from "../exclusive";
import { COPY_SETTINGS, copyTarget, listTables, quoted, type Table } from "./catalog";

/** A restore makes its own history of migrations, and must not bring back a sign-in that has ended since. */
const LEFT_OUT = ["_prisma_migrations", "auth_session"];

export type Snapshot = {
  takenAt: string;
  migrations: { name: string; checksum: string }[];
  sequences: { name: string; value: string }[];
  tables: Table[];
};

/** From here on the session sees the database as it is now. Only a migration has to wait for it. */
export async function beginSnapshot(client: pg.Client): Promise<Snapshot> {
  await client.query(COPY_SETTINGS);
  await takeLock(client, "migrations");
  await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  const takenAt = new Date().toISOString();
  const tables = (await listTables(client)).filter(({ name }) => !LEFT_OUT.includes(name));
  await client.query(`LOCK TABLE ${tables.map(({ name }) => quoted(name)).join(", ")} IN ACCESS SHARE MODE`);
  await releaseLock(client, "migrations");
  const migrations = await client.query(`SELECT migration_name AS name, checksum FROM _prisma_migrations
    WHERE finished_at IS NOT NULL AND rolled_back_at IS NULL ORDER BY migration_name`);
  const sequences = await client.query(`SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
    WHERE schemaname = current_schema() AND last_value IS NOT NULL`);
  return { takenAt, migrations: migrations.rows, sequences: sequences.rows, tables };
}

/** In COPY's text format, which every major version reads. */
export function rowsOf(client: pg.Client, table: Table): AsyncIterable<Buffer> {
  return client.query(copy.to(`COPY ${copyTarget(table)} TO STDOUT`));
}
