import type { StepStatus } from "@/server/rules/patterns/plan";
import { db, type Tx } from "./database";
import { orDbNull, type StepRow } from "./rows";

export async function insertSteps(tx: Tx, steps: StepRow[]): Promise<void> {
  await tx.step.createMany({ data: steps.map((step) => ({ ...step, need: undefined, failure: undefined })) });
}

export async function loadStep(tx: Tx, id: string): Promise<StepRow> {
  return (await tx.step.findUniqueOrThrow({ where: { id } })) as StepRow;
}

export async function updateStep(tx: Tx, step: StepRow, patch: Partial<StepRow>): Promise<void> {
  await tx.step.updateMany({
    where: { id: step.id },
    data: { ...patch, need: orDbNull(patch.need), failure: orDbNull(patch.failure) },
  });
  Object.assign(step, patch);
}

export async function loadStages(tx: Tx, runId: string): Promise<StepRow[][]> {
  const steps = await tx.step.findMany({
    where: { runId, stage: { gte: 0 } },
    orderBy: [{ stage: "asc" }, { position: "asc" }],
  });
  const stages: StepRow[][] = [];
  for (const step of steps as StepRow[]) {
    stages[step.stage] ??= [];
    stages[step.stage]?.push(step);
  }
  return stages;
}

export function countSteps(tx: Tx, runId: string, stage: number, status: StepStatus): Promise<number> {
  return tx.step.count({ where: { runId, stage, status } });
}

export async function nextPendingStep(tx: Tx, runId: string, stage: number): Promise<StepRow | null> {
  const where = { runId, stage, status: "pending" };
  return (await tx.step.findFirst({ where, orderBy: { position: "asc" } })) as StepRow | null;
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
