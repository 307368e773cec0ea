import pg from "pg";

export type Table = { name: string; columns: string[] };

/** So that values are written the same way by every Postgres, and a long copy is not cut off by a server's settings. */
export const COPY_SETTINGS = `SET client_encoding = 'UTF8'; SET DateStyle = ISO; SET TimeZone = UTC;
  SET extra_float_digits = 3; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0`;

export const quoted = pg.escapeIdentifier;

export function copyTarget({ name, columns }: Table): string {
  return `${quoted(name)} (${columns.map(quoted).join(", ")})`;
}

/** Read from Postgres and not from our schema, so that any release can back up the database of any other. */
export async function listTables(client: pg.Client): Promise<Table[]> {
  const { rows } = await client.query<Table>(`
    SELECT relname AS name, ARRAY(
      SELECT attname::text FROM pg_attribute
      WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS columns
    FROM pg_class WHERE relkind = 'r' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    ORDER BY relname`);
  return rows;
}
