import type { Tx } from "../database";

export async function wasRedacted(tx: Tx, runId: string): Promise<boolean> {
  return (await tx.event.findFirst({ where: { runId, type: "run.redacted" }, select: { seq: true } })) !== null;
}

/** Whether a reply or a call was under way when the run ended, and has yet to be written down. */
export async function awaitsLastWords(tx: Tx, runId: string): Promise<boolean> {
  const replies = await tx.delegation.count({ where: { runId, openTurn: { not: null } } });
  return replies + (await tx.call.count({ where: { runId, status: { in: ["running", "unknown"] } } })) > 0;
}
