import type { Actor } from "@/server/contract/access";
import { WatchbillError } from "@/server/contract/errors";
import type { ClaimAction, Escalation } from "@/server/contract/escalations";
import { aboutItem } from "@/server/rules/audit/from-event";
import { updateEscalation } from "@/server/store/escalations";
import { loadEscalation } from "@/server/store/read-escalations";
import { whileOpen } from "./decide-escalation";

/** A claim tells the others that someone is on it. It locks nobody out: an absent claimant must not hold up a run. */
export async function claimEscalation(id: string, action: ClaimAction, by: Actor): Promise<Escalation> {
  return whileOpen(await loadEscalation(id), by, async (change, item) => {
    const holder = item.claimedBy;
    if (holder && holder.id !== by.id && action !== "take_over") {
      throw new WatchbillError("CONFLICT", `${holder.name} has claimed this item.`);
    }
    const claimedBy = action === "release" ? null : by;
    if (claimedBy?.id === holder?.id) return;
    updateEscalation(change.tx, item, { claimedBy });
    change.emit(
      "escalation.claimed",
      { escalationId: id, by, claimed: claimedBy !== null },
      item.delegationId,
      aboutItem(item.evidence),
    );
  });
}
