import type { Actor } from "@/server/contract/access";
import type { Grant } from "@/server/contract/grants";
import { markRevoked, readGrant } from "@/server/store/grants";
import { changeRun, type RunChange } from "@/server/store/run-change";

export async function revoke(change: RunChange, { id, agent, tool }: Grant, by: Actor): Promise<void> {
  if (await markRevoked(change.tx, id, by)) change.emit("grant.revoked", { grantId: id, by }, null, { agent, tool });
}

/** It is logged in the run that made the grant, beside its making. */
export async function revokeGrant(id: string, by: Actor): Promise<Grant> {
  const grant = await readGrant(id);
  return changeRun(grant.runId, async (change) => {
    await revoke(change, grant, by);
    return readGrant(id, change.tx);
  });
}
