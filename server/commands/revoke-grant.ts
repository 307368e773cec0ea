import type { Actor } from "@/server/contract/access";
import type { Grant } from "@/server/contract/grants";
import { markRevoked, readGrant } from "@/server/store/grants";
import { changeRun } from "@/server/store/run-change";

/** It is logged in the run that made the grant, beside its making. */
export async function revokeGrant(id: string, by: Actor): Promise<Grant> {
  return changeRun((await readGrant(id)).runId, async (change) => {
    if (await markRevoked(change.tx, id, by)) change.emit("grant.revoked", { grantId: id, by });
    return readGrant(id, change.tx);
  });
}
