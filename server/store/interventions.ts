import type { Intervention } from "@/server/contract/supervision";
import { sql } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { InterventionRow } from "./rows";
import type { RunTx } from "./transaction";

export function toIntervention({
  runId: _run,
  stepId: _step,
  tokensBefore: _before,
  at,
  ...rest
}: InterventionRow): Intervention {
  return { ...rest, at: at.toISOString() };
}

export function insertIntervention(tx: RunTx, row: InterventionRow): void {
  insertRows(tx, "intervention", [row]);
}

export function unresolvedInterventions(tx: RunTx, runId: string, stepId?: string): Promise<InterventionRow[]> {
  return tx.read(
    sql`SELECT * FROM intervention WHERE "runId" = ${runId}::uuid AND result IS NULL AND action <> 'observe'
      ${stepId ? sql`AND "stepId" = ${stepId}::uuid` : sql``} ORDER BY id`,
  );
}

export function interventionsOn(tx: RunTx, delegationId: string): Promise<InterventionRow[]> {
  return tx.read(sql`SELECT * FROM intervention WHERE "delegationId" = ${delegationId}::uuid ORDER BY id`);
}

export function resolveIntervention(
  tx: RunTx,
  row: InterventionRow,
  resolution: Pick<Intervention, "result" | "observedAfter" | "tokens">,
): void {
  patchRow(tx, "intervention", row, resolution);
}
