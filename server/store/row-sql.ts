import type { Statement } from "./burst";
import { type Tx, unsentWrites, write } from "./database";

type Table = "run" | "step" | "delegation" | "turn" | "call" | "escalation" | "intervention" | "event" | "audit_entry";

// The engine writes these rows many times for each task. Sent as one JSON parameter, they cost a fraction of what
// Prisma's query builder does, and a null needs no translating. Column names come from our own types, never from input.

function columnsOf(row: object): string {
  const names = Object.keys(row).filter((name) => row[name as keyof object] !== undefined);
  return `"${names.join('", "')}"`;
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

/** An insert of one row or an update of one, which can take in later changes to that row until it is sent. */
class RowWrite implements Statement {
  constructor(
    readonly table: Table,
    readonly id: string | undefined,
    readonly columns: object,
    private readonly isNew: boolean,
  ) {}

  get text(): string {
    return this.isNew ? insertSql(this.table, [this.columns], "$1") : updateSql(this.table, this.columns);
  }

  get values(): unknown[] {
    return this.isNew ? [JSON.stringify([this.columns])] : [this.id, JSON.stringify(this.columns)];
  }
}

/** Only across other writes of single rows, which cannot tell that a change came early. */
function amendable(tx: Tx, table: Table, id: string): RowWrite | undefined {
  const last = unsentWrites(tx).findLast(
    (each) => !(each instanceof RowWrite) || (each.table === table && each.id === id),
  );
  return last instanceof RowWrite ? last : undefined;
}

export async function insertRows(tx: Tx, table: Table, rows: object[]): Promise<void> {
  const only: { id?: string } | undefined = rows.length === 1 ? rows[0] : undefined;
  if (only) await write(tx, new RowWrite(table, only.id, { ...only }, true));
  else await write(tx, { text: insertSql(table, rows, "$1"), values: [JSON.stringify(rows)] });
}

/** Changes the stored row and the one in hand alike. */
export async function patchRow<Row extends { id: string }>(
  tx: Tx,
  table: Table,
  row: Row,
  patch: Partial<Row>,
): Promise<void> {
  const earlier = amendable(tx, table, row.id);
  const changes = Object.fromEntries(Object.entries(patch).filter(([, value]) => value !== undefined));
  if (earlier) Object.assign(earlier.columns, changes);
  else await write(tx, new RowWrite(table, row.id, changes, false));
  Object.assign(row, patch);
}
