import type { StepStatus } from "@/server/contract/steps";
import type { EndedStep } from "@/server/rules/patterns/plan";
import { db, read, sql, type Tx } from "./database";
import { Prisma } from "./generated/client";
import { insertRows, patchRow } from "./row-sql";
import type { StepRow } from "./rows";

export async function insertSteps(tx: Tx, steps: StepRow[]): Promise<void> {
  await insertRows(tx, "step", steps);
}

export async function loadStep(tx: Tx, id: string): Promise<StepRow> {
  const [step] = await read<StepRow>(tx, sql`SELECT * FROM step WHERE id = ${id}::uuid`);
  if (!step) throw new Error(`There is no step ${id}.`);
  return step;
}

export async function updateStep(tx: Tx, step: StepRow, patch: Partial<StepRow>): Promise<void> {
  await patchRow(tx, "step", step, patch);
}

export async function loadStages(tx: Tx, runId: string): Promise<EndedStep[][]> {
  const steps = await read<EndedStep & { stage: number }>(
    tx,
    sql`SELECT stage, "rootId", role, name, agent, trust, status, "doneBy", output, failure,
      CASE WHEN role = 'action' AND status <> 'succeeded' THEN EXISTS (
        SELECT FROM call WHERE call."runId" = step."runId" AND "rootStepId" = "rootId" AND effect <> 'read'
          AND attempts > 0 AND call.status NOT IN ('failed', 'rejected')) ELSE false END AS "hadEffects"
    FROM step
    WHERE "runId" = ${runId}::uuid AND stage >= 0 ORDER BY stage, position`,
  );
  const stages: EndedStep[][] = [];
  for (const step of steps) {
    stages[step.stage] ??= [];
    stages[step.stage]?.push(step);
  }
  return stages;
}

export function countSteps(tx: Tx, runId: string, stage: number, status: StepStatus): Promise<number> {
  return tx.step.count({ where: { runId, stage, status } });
}

export async function activateSteps(tx: Tx, runId: string, stage: number, count: number): Promise<StepRow[]> {
  const steps = await read<StepRow>(
    tx,
    sql`UPDATE step SET status = 'active' WHERE id = ANY (ARRAY(
      SELECT id FROM step WHERE "runId" = ${runId}::uuid AND stage = ${stage} AND status = 'pending'
      ORDER BY position LIMIT ${count})) RETURNING *`,
  );
  return steps.sort((a, b) => a.position - b.position);
}

export async function activeSteps(tx: Tx, runId: string, stage: number): Promise<StepRow[]> {
  return (await tx.step.findMany({ where: { runId, stage, status: "active" } })) as StepRow[];
}

export async function reopenSteps(tx: Tx, runId: string, stage: number): Promise<void> {
  await tx.step.updateMany({
    where: { runId, stage, status: { in: ["failed", "cancelled"] } },
    data: { status: "pending", resumed: true, redirects: 0, doneBy: null, failure: Prisma.DbNull },
  });
}

export async function cancelOpenSteps(tx: Tx, runId: string): Promise<void> {
  await tx.step.updateMany({
    where: { runId, status: { in: ["pending", "active"] } },
    data: { status: "cancelled", classifyingAt: null },
  });
}

/** The steps still open that this delegation handed on, at any depth. */
export async function openStepsUnder(tx: Tx, runId: string, delegationId: string): Promise<StepRow[]> {
  const where = { runId, stage: -1, status: "active", lineage: { has: delegationId } };
  return (await tx.step.findMany({ where })) as StepRow[];
}

export function stepsClassifyingSince(before: Date): Promise<{ id: string; runId: string }[]> {
  return db().step.findMany({ where: { classifyingAt: { lt: before } }, select: { id: true, runId: true } });
}
