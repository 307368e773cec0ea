import type { Tx } from "./database";
import { type DelegationRow, orDbNull } from "./rows";

export type NewDelegation = Pick<
  DelegationRow,
  "id" | "runId" | "stepId" | "parentId" | "agent" | "agentVersion" | "revision" | "scripted" | "capability" | "queueAt"
>;

export async function insertDelegation(tx: Tx, delegation: NewDelegation): Promise<void> {
  await tx.delegation.createMany({ data: { ...delegation, state: "queued" } });
}

export async function loadDelegation(tx: Tx, id: string): Promise<DelegationRow> {
  return (await tx.delegation.findUniqueOrThrow({ where: { id } })) as DelegationRow;
}

export async function updateDelegation(
  tx: Tx,
  delegation: DelegationRow,
  patch: Partial<DelegationRow>,
): Promise<void> {
  const data = { ...patch, failure: orDbNull(patch.failure) };
  await tx.delegation.updateMany({ where: { id: delegation.id }, data });
  Object.assign(delegation, patch);
}

export async function openDelegations(tx: Tx, runId: string): Promise<DelegationRow[]> {
  const where = { runId, state: { in: ["queued", "working", "waiting"] } };
  return (await tx.delegation.findMany({ where, orderBy: { id: "asc" } })) as DelegationRow[];
}

export async function hasWorkUnderWay(tx: Tx, runId: string): Promise<boolean> {
  const where = { runId, state: { in: ["queued", "working"] } };
  return (await tx.delegation.findFirst({ where, select: { id: true } })) !== null;
}
