import { db, read, sql, type Tx } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { EscalationRow } from "./rows";

export type NewEscalation = Omit<
  EscalationRow,
  "status" | "decision" | "createdAt" | "closedAt" | "editedArgs" | "revision" | "approvals" | "claimedBy"
>;

export async function insertEscalation(tx: Tx, escalation: NewEscalation): Promise<void> {
  await insertRows(tx, "escalation", [{ ...escalation, status: "open" }]);
}

export async function updateEscalation(
  tx: Tx,
  escalation: EscalationRow,
  patch: Partial<EscalationRow>,
): Promise<void> {
  await patchRow(tx, "escalation", escalation, patch);
}

export async function closeEscalation(
  tx: Tx,
  escalation: EscalationRow,
  status: EscalationRow["status"],
  decision: EscalationRow["decision"] = null,
): Promise<void> {
  await patchRow(tx, "escalation", escalation, { status, decision, closedAt: new Date() });
}

export type EscalationScope = { stepId?: string; delegationId?: string; callId?: string };

export async function openEscalations(tx: Tx, runId: string, scope: EscalationScope): Promise<EscalationRow[]> {
  return (await tx.escalation.findMany({ where: { runId, status: "open", ...scope } })) as EscalationRow[];
}

export async function hasOpenEscalation(tx: Tx, runId: string): Promise<boolean> {
  return (
    (await read(tx, sql`SELECT FROM escalation WHERE "runId" = ${runId}::uuid AND status = 'open' LIMIT 1`)).length > 0
  );
}

/** Open items whose reminder or deadline has come. */
export function dueEscalations(limit: number): Promise<{ id: string; runId: string }[]> {
  return db().escalation.findMany({
    where: { status: "open", OR: [{ remindAt: { lte: new Date() } }, { expiresAt: { lte: new Date() } }] },
    select: { id: true, runId: true },
    take: limit,
  });
}
