import { REFUSALS } from "@/server/contract/calls";
import { LIMITS } from "@/server/contract/limits";
import type { EarlierCall } from "@/server/rules/policy";
import type { Tx } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { CallRow } from "./rows";

export async function insertCalls(tx: Tx, calls: CallRow[]): Promise<void> {
  await insertRows(tx, "call", calls);
}

export async function loadCalls(tx: Tx, delegationId: string): Promise<CallRow[]> {
  return (await tx.call.findMany({
    where: { delegationId },
    orderBy: [{ turn: "asc" }, { position: "asc" }],
  })) as CallRow[];
}

export async function updateCall(tx: Tx, call: CallRow, patch: Partial<CallRow>): Promise<void> {
  await patchRow(tx, "call", call, patch);
}

/** Every call made for a step of the pattern, by whichever agent. */
export async function callsForStep(tx: Tx, runId: string, rootStepId: string): Promise<CallRow[]> {
  return (await tx.call.findMany({ where: { runId, rootStepId }, orderBy: { id: "asc" } })) as CallRow[];
}

export async function loadCall(tx: Tx, id: string): Promise<CallRow> {
  return (await tx.call.findUniqueOrThrow({ where: { id } })) as CallRow;
}

/** Effects that were sent and never answered, and that nobody has ruled on. */
export async function toolsInDoubt(tx: Tx, runId: string): Promise<string[]> {
  const calls = await tx.call.findMany({
    where: { runId, status: "unknown", effect: { not: "read" } },
    select: { tool: true },
  });
  return [...new Set(calls.map(({ tool }) => tool))];
}

/** The run's latest calls that have run or may yet, oldest first. */
export async function callsBefore(tx: Tx, runId: string, beforeId: string | undefined): Promise<EarlierCall[]> {
  const calls = await tx.call.findMany({
    where: { runId, id: { lt: beforeId }, status: { notIn: [...REFUSALS] } },
    select: { tool: true, args: true, status: true },
    orderBy: { id: "desc" },
    take: LIMITS.earlierCalls,
  });
  return calls.reverse() as EarlierCall[];
}

export async function escalatedCalls(tx: Tx, runId: string): Promise<CallRow[]> {
  return (await tx.call.findMany({ where: { runId, escalated: true } })) as CallRow[];
}
