import type { Actor } from "@/server/contract/access";
import { withdrawLapsed } from "@/server/engine/inbox/withdraw-lapsed";
import { itemsWithLapsedAuthority } from "@/server/store/authority";
import { lapsedGrants } from "@/server/store/grants";
import { loadEscalation } from "@/server/store/read-escalations";
import { changeRun } from "@/server/store/run-change";
import { revoke } from "./revoke-grant";

/**
 * Brings the record into line after a user was removed or demoted. Safety does not wait for it: a grant, an approval and a
 * decision are each checked when they are used. Safe to run at any time, and twice at once.
 */
export async function endLapsedAuthority(by: Actor): Promise<void> {
  for (const grant of await lapsedGrants()) await changeRun(grant.runId, (change) => revoke(change, grant, by));
  for (const { id, runId } of await itemsWithLapsedAuthority()) {
    await changeRun(runId, async (change) => {
      const item = await loadEscalation(id, change.tx);
      if (item.status === "open") await withdrawLapsed(change, item, by);
    });
  }
}
