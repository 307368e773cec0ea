import { read, sql, type Tx } from "./database";
import type { CallRow, DelegationRow, StepRow, TurnRow } from "./rows";

export type WorkRows = { delegation: DelegationRow; step: StepRow; turns: TurnRow[]; calls: CallRow[] };

type Row = DelegationRow & { step: StepRow; turns: TurnRow[] | null; calls: CallRow[] | null };

/** Inside JSON, a time arrives as text. */
function revived(time: Date | null): Date | null {
  return time && new Date(time);
}

/** One statement, because every round of every delegation begins with it. */
export async function loadWorkRows(tx: Tx, delegationId: string, withCalls: boolean): Promise<WorkRows> {
  const [row] = await read<Row>(
    tx,
    sql`SELECT d.*, (SELECT to_json(s) FROM step s WHERE id = d."stepId") AS step,
      (SELECT json_agg(t ORDER BY number) FROM turn t WHERE "delegationId" = d.id) AS turns,
      (SELECT json_agg(c ORDER BY turn, position) FROM call c WHERE "delegationId" = d.id AND ${withCalls}) AS calls
    FROM delegation d WHERE id = ${delegationId}::uuid`,
  );
  if (!row) throw new Error(`There is no delegation ${delegationId}.`);
  const { step, turns, calls, ...delegation } = row;
  return {
    delegation,
    step: { ...step, classifyingAt: revived(step.classifyingAt) },
    turns: turns ?? [],
    calls: calls?.map((call) => ({ ...call, sentAt: revived(call.sentAt) })) ?? [],
  };
}
