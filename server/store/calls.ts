import { MAX as LAST_ID } from "uuid";
import { REFUSALS } from "@/server/contract/calls";
import { LIMITS } from "@/server/contract/limits";
import type { EarlierCall } from "@/server/rules/policy";
import { read, sql, type Tx } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { CallRow } from "./rows";

export async function insertCalls(tx: Tx, calls: CallRow[]): Promise<void> {
  await insertRows(tx, "call", calls);
}

export async function loadCalls(tx: Tx, delegationId: string): Promise<CallRow[]> {
  return read(tx, sql`SELECT * FROM call WHERE "delegationId" = ${delegationId}::uuid ORDER BY turn, position`);
}

export async function updateCall(tx: Tx, call: CallRow, patch: Partial<CallRow>): Promise<void> {
  await patchRow(tx, "call", call, patch);
}

/** Every call made for a step of the pattern, by whichever agent. */
export async function callsForStep(tx: Tx, runId: string, rootStepId: string): Promise<CallRow[]> {
  return (await tx.call.findMany({ where: { runId, rootStepId }, orderBy: { id: "asc" } })) as CallRow[];
}

export async function loadCall(tx: Tx, id: string): Promise<CallRow> {
  const [call] = await read<CallRow>(tx, sql`SELECT * FROM call WHERE id = ${id}::uuid`);
  if (!call) throw new Error(`There is no call ${id}.`);
  return call;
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
  const calls = await read<EarlierCall>(
    tx,
    sql`SELECT tool, args, status FROM call
    WHERE "runId" = ${runId}::uuid AND id < ${beforeId ?? LAST_ID}::uuid AND status <> ALL (${REFUSALS})
    ORDER BY id DESC LIMIT ${LIMITS.earlierCalls}`,
  );
  return calls.reverse();
}

export async function escalatedCalls(tx: Tx, runId: string): Promise<CallRow[]> {
  return (await tx.call.findMany({ where: { runId, escalated: true } })) as CallRow[];
}
