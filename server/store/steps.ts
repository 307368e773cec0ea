import type { StepStatus } from "@/server/rules/patterns/plan";
import type { Tx } from "./database";
import { orDbNull, type StepRow } from "./rows";

export async function insertSteps(tx: Tx, steps: StepRow[]): Promise<void> {
  await tx.step.createMany({ data: steps.map((step) => ({ ...step, failure: undefined })) });
}

export async function loadStep(tx: Tx, id: string): Promise<StepRow> {
  return (await tx.step.findUniqueOrThrow({ where: { id } })) as StepRow;
}

export async function updateStep(tx: Tx, step: StepRow, patch: Partial<StepRow>): Promise<void> {
  await tx.step.updateMany({ where: { id: step.id }, data: { ...patch, failure: orDbNull(patch.failure) } });
  Object.assign(step, patch);
}

export async function loadStages(tx: Tx, runId: string): Promise<StepRow[][]> {
  const steps = await tx.step.findMany({ where: { runId }, orderBy: [{ stage: "asc" }, { position: "asc" }] });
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
  await tx.step.updateMany({ where: { runId, status: { in: ["pending", "active"] } }, data: { status: "cancelled" } });
}
