import { isOpen, type RemoteTask } from "@/server/rules/a2a/remote-task";
import { updateDelegation } from "@/server/store/delegations";
import type { DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";

/** Whether its remote task may be running, though nobody will use the result. */
export function isAbandoned({ recallAt, state, heldFor }: DelegationRow): boolean {
  return recallAt !== null && (state === "ended" || heldFor === "stuck");
}

/** Only a hint, to save time: the sweep finds every abandoned task by its row. */
export function recallIfAbandoned(change: RunChange, delegation: DelegationRow): void {
  if (isAbandoned(delegation)) change.notify({ type: "recall", runId: delegation.runId, delegationId: delegation.id });
}

export async function storeRemote(
  change: RunChange,
  delegation: DelegationRow,
  remote: RemoteTask | null,
): Promise<void> {
  const recallAt = isOpen(remote) ? (delegation.recallAt ?? new Date(0)) : null;
  await updateDelegation(change.tx, delegation, { remote, recallAt });
  recallIfAbandoned(change, delegation);
}
