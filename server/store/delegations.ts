import type { Amount } from "@/server/rules/budget";
import { db, read, sql, type Tx } from "./database";
import { insertRows, patchRow } from "./row-sql";
import type { DelegationRow } from "./rows";

export type NewDelegation = Pick<
  DelegationRow,
  | "id"
  | "runId"
  | "pattern"
  | "stepId"
  | "parentId"
  | "replacesId"
  | "notes"
  | "agent"
  | "agentVersion"
  | "revision"
  | "scripted"
  | "capability"
  | "queueAt"
>;

export async function insertDelegation(tx: Tx, delegation: NewDelegation): Promise<void> {
  await insertRows(tx, "delegation", [{ ...delegation, state: "queued" }]);
}

export async function loadDelegation(tx: Tx, id: string): Promise<DelegationRow> {
  const [delegation] = await read<DelegationRow>(tx, sql`SELECT * FROM delegation WHERE id = ${id}::uuid`);
  if (!delegation) throw new Error(`There is no delegation ${id}.`);
  return delegation;
}

export async function updateDelegation(
  tx: Tx,
  delegation: DelegationRow,
  patch: Partial<DelegationRow>,
): Promise<void> {
  await patchRow(tx, "delegation", delegation, patch);
}

export async function openDelegations(tx: Tx, runId: string, stepId?: string): Promise<DelegationRow[]> {
  return read(
    tx,
    sql`SELECT * FROM delegation
    WHERE "runId" = ${runId}::uuid AND state IN ('queued', 'working', 'external', 'waiting')
      ${stepId ? sql`AND "stepId" = ${stepId}::uuid` : sql``} ORDER BY id`,
  );
}

export async function attemptsAt(tx: Tx, stepId: string): Promise<DelegationRow[]> {
  return (await tx.delegation.findMany({ where: { stepId }, orderBy: { id: "asc" } })) as DelegationRow[];
}

export async function hasWorkUnderWay(tx: Tx, runId: string): Promise<boolean> {
  const [row] = await read<{ found: boolean }>(
    tx,
    sql`SELECT EXISTS (SELECT FROM delegation WHERE "runId" = ${runId}::uuid AND state IN ('queued', 'working', 'external'))
      OR EXISTS (SELECT FROM step WHERE "runId" = ${runId}::uuid AND "classifyingAt" IS NOT NULL) AS found`,
  );
  return row?.found === true;
}

/** Queued and working delegations, by agent. */
export async function loadByAgent(tx: Tx): Promise<Map<string, number>> {
  const loads = await read<{ agent: string; count: number }>(
    tx,
    sql`SELECT agent, count(*)::int FROM delegation WHERE state IN ('queued', 'working') GROUP BY agent`,
  );
  return new Map(loads.map(({ agent, count }) => [agent, count]));
}

/** What the turns now being streamed may yet spend. */
export async function reservedBudget(tx: Tx, runId: string): Promise<Amount> {
  const { _sum } = await tx.delegation.aggregate({
    where: { runId, state: { in: ["queued", "working"] }, openTurn: { not: null } },
    _sum: { reservedTokens: true, reservedUsd: true },
  });
  return { tokens: _sum.reservedTokens ?? 0, usd: _sum.reservedUsd ?? 0 };
}

export async function firstWaitingForBudget(tx: Tx, runId: string): Promise<DelegationRow | null> {
  const where = { runId, state: "waiting", heldFor: "budget" };
  return (await tx.delegation.findFirst({ where, orderBy: { id: "asc" } })) as DelegationRow | null;
}

/** Delegations that have ended or are stuck, and whose remote task is due to be cancelled. */
export function dueRecalls(take: number): Promise<{ id: string; runId: string }[]> {
  const where = { recallAt: { lte: new Date() }, OR: [{ state: "ended" }, { heldFor: "stuck" }] };
  return db().delegation.findMany({ where, select: { id: true, runId: true }, take });
}
