import { sql } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { EscalationRow } from "./rows";
import type { RunTx } from "./transaction";

export type NewEscalation = Omit<
  EscalationRow,
  "status" | "decision" | "createdAt" | "closedAt" | "editedArgs" | "revision" | "approvals" | "claimedBy"
>;

export function insertEscalation(tx: RunTx, escalation: NewEscalation): void {
  insertRows(tx, "escalation", [{ ...escalation, status: "open" }]);
}

export function updateEscalation(tx: RunTx, escalation: EscalationRow, patch: Partial<EscalationRow>): void {
  patchRow(tx, "escalation", escalation, patch);
}

export function closeEscalation(
  tx: RunTx,
  escalation: EscalationRow,
  status: EscalationRow["status"],
  decision: EscalationRow["decision"] = null,
): void {
  patchRow(tx, "escalation", escalation, { status, decision, closedAt: new Date() });
}

/** One item, one call's item, or the items that are not about a call: a step's, a delegation's or, with neither, the whole run's. */
export type EscalationScope = { id: string } | { callId: string } | { stepId?: string; delegationId?: string };

function inScope(scope: EscalationScope): ReturnType<typeof sql> {
  if ("id" in scope) return sql`id = ${scope.id}::uuid`;
  if ("callId" in scope) return sql`"callId" = ${scope.callId}::uuid`;
  const { stepId, delegationId } = scope;
  if (delegationId) return sql`"callId" IS NULL AND "delegationId" = ${delegationId}::uuid`;
  return stepId ? sql`"callId" IS NULL AND "stepId" = ${stepId}::uuid` : sql`"callId" IS NULL`;
}

export function openEscalations(tx: RunTx, runId: string, scope: EscalationScope): Promise<EscalationRow[]> {
  return tx.read(
    sql`SELECT * FROM escalation WHERE "runId" = ${runId}::uuid AND status = 'open' AND ${inScope(scope)} ORDER BY id`,
  );
}
