import { setTimeout as sleep } from "node:timers/promises";
import { sql, transaction } from "./database";
import { DatabaseLost } from "./outages";

export type DatabaseState = { type: "ok" } | { type: "silent" } | { type: "unwritable"; cause: string };

/**
 * A small write can succeed on a full disk, in a page that has room. So this makes Postgres spill some rows to a
 * temporary file, which needs new blocks and leaves nothing behind.
 */
async function probe(): Promise<DatabaseState> {
  try {
    const [row] = await transaction(
      (tx) =>
        tx.read<{ readOnly: boolean }>(
          sql`SELECT count(*), current_setting('transaction_read_only')::boolean AS "readOnly" FROM generate_series(1, 5000)`,
        ),
      "BEGIN; SET LOCAL work_mem = '64kB'",
    );
    return row?.readOnly ? { type: "unwritable", cause: "it is read-only" } : { type: "ok" };
  } catch (error) {
    return error instanceof DatabaseLost ? { type: "silent" } : { type: "unwritable", cause: (error as Error).message };
  }
}

let underWay: Promise<DatabaseState> | undefined;

/** Callers who come while it is being found out share the answer. */
export function databaseState(withinMs: number): Promise<DatabaseState> {
  underWay ??= Promise.race([probe(), sleep<DatabaseState>(withinMs, { type: "silent" }, { ref: false })]).finally(
    () => {
      underWay = undefined;
    },
  );
  return underWay;
}
