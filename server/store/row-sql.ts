import { type Tx, write } from "./database";

type Table = "run" | "step" | "delegation" | "turn" | "call" | "escalation" | "intervention" | "event" | "audit_entry";

// The engine writes these rows many times for each task. Sent as one JSON parameter, they cost a fraction of what
// Prisma's query builder does, and a null needs no translating. Column names come from our own types, never from input.

function columnsOf(row: object): string {
  return Object.entries(row)
    .flatMap(([name, value]) => (value === undefined ? [] : `"${name}"`))
    .join(", ");
}

/** Every row must have the same columns. */
export function insertSql(table: Table, [first = {}]: object[], parameter: string): string {
  const columns = columnsOf(first);
  return `INSERT INTO "${table}" (${columns}) SELECT ${columns} FROM json_populate_recordset(NULL::"${table}", ${parameter}::json)`;
}

export function updateSql(table: Table, patch: object): string {
  const columns = columnsOf(patch);
  return `UPDATE "${table}" SET (${columns}) = (SELECT ${columns} FROM json_populate_record(NULL::"${table}", $2::json)) WHERE id = $1::uuid`;
}

export async function insertRows(tx: Tx, table: Table, rows: object[]): Promise<void> {
  await write(tx, { text: insertSql(table, rows, "$1"), values: [JSON.stringify(rows)] });
}

/** Changes the stored row and the one in hand alike. */
export async function patchRow<Row extends { id: string }>(
  tx: Tx,
  table: Table,
  row: Row,
  patch: Partial<Row>,
): Promise<void> {
  await write(tx, { text: updateSql(table, patch), values: [row.id, JSON.stringify(patch)] });
  Object.assign(row, patch);
}
