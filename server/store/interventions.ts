import type { Intervention } from "@/server/contract/supervision";
import type { Tx } from "./database";
import type { InterventionRow } from "./rows";

export function toIntervention({
  runId: _run,
  stepId: _step,
  tokensBefore: _before,
  at,
  ...rest
}: InterventionRow): Intervention {
  return { ...rest, at: at.toISOString() };
}

export async function insertIntervention(tx: Tx, row: InterventionRow): Promise<void> {
  await tx.intervention.createMany({ data: row });
}

export async function unresolvedInterventions(tx: Tx, runId: string, stepId?: string): Promise<InterventionRow[]> {
  const where = { runId, stepId, result: null };
  return (await tx.intervention.findMany({ where, orderBy: { id: "asc" } })) as InterventionRow[];
}

export async function resolveIntervention(
  tx: Tx,
  { id, ...data }: Pick<Intervention, "id" | "result" | "observedAfter" | "tokens">,
): Promise<void> {
  await tx.intervention.updateMany({ where: { id }, data });
}
