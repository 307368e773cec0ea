import { GENERAL } from "@/server/rules/router";
import type { TrustRecord } from "@/server/rules/trust";
import { read, sql, type Tx } from "./database";
import type { CallRow, DelegationRow, StepRow, TurnRow } from "./rows";

export type WorkRows = {
  delegation: DelegationRow;
  step: StepRow;
  turns: TurnRow[];
  calls: CallRow[];
  /** The agent's record in the delegation's capability. */
  trustRecord: TrustRecord | undefined;
};

type Row = DelegationRow & {
  step: StepRow;
  turns: TurnRow[] | null;
  calls: CallRow[] | null;
  record: TrustRecord | null;
};

/** Inside JSON, a time arrives as text. */
function revived(time: Date | null): Date | null {
  return time && new Date(time);
}

/** One statement, because every round of every delegation begins with it. `some` spares reading all the calls of a long session. */
export async function loadWorkRows(tx: Tx, delegationId: string, some?: Promise<CallRow[]>): Promise<WorkRows> {
  const reading = read<Row>(
    tx,
    sql`SELECT d.*, (SELECT to_json(s) FROM step s WHERE id = d."stepId") AS step,
      (SELECT json_agg(t ORDER BY number) FROM turn t WHERE "delegationId" = d.id) AS turns,
      (SELECT json_agg(c ORDER BY turn, position) FROM call c WHERE "delegationId" = d.id AND ${some ? sql`false` : sql`true`}) AS calls,
      (SELECT record FROM trust WHERE agent = d.agent AND capability = coalesce(d.capability, ${GENERAL}))
    FROM delegation d WHERE id = ${delegationId}::uuid`,
  );
  const [[row], someCalls] = await Promise.all([reading, some]);
  if (!row) throw new Error(`There is no delegation ${delegationId}.`);
  const { step, turns, calls, record, ...delegation } = row;
  return {
    delegation,
    step: { ...step, classifyingAt: revived(step.classifyingAt) },
    turns: turns ?? [],
    trustRecord: record ?? undefined,
    calls: someCalls ?? calls?.map((call) => ({ ...call, sentAt: revived(call.sentAt) })) ?? [],
  };
}
