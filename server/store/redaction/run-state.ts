import { type Queryable, read, sql } from "../database";
import type { RunTx } from "../transaction";

export async function wasRedacted(on: Queryable, runId: string): Promise<boolean> {
  const found = await read(
    on,
    sql`SELECT seq FROM event WHERE "runId" = ${runId}::uuid AND type = 'run.redacted' LIMIT 1`,
  );
  return found.length > 0;
}

/** Whether a reply or a call was cut off when the run ended, and may yet be written down. */
export async function awaitsLateRecords(tx: RunTx, runId: string): Promise<boolean> {
  const [row] = await tx.read<{ found: boolean }>(
    sql`SELECT EXISTS (SELECT FROM delegation WHERE "runId" = ${runId}::uuid AND "openTurn" IS NOT NULL)
      OR EXISTS (SELECT FROM call WHERE "runId" = ${runId}::uuid AND status IN ('unknown', 'cancelled') AND attempts > 0) AS found`,
  );
  return row?.found === true;
}
