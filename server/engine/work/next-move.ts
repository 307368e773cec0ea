import { isOpenCall } from "@/server/contract/calls";
import { LIMITS } from "@/server/contract/limits";
import { updateDelegation } from "@/server/store/delegations";
import { releaseNextCall } from "../gate/release";
import { failWork } from "../run/finish";
import { park } from "../run/waiting";
import type { Move } from "./move";
import { beginTurn, closeAbandonedTurn } from "./turn";
import type { Work } from "./work";

async function markStarted({ change, delegation }: Work): Promise<void> {
  if (change.run.status === "queued") {
    change.update({ status: "running" });
    change.emit("run.started", {});
  }
  if (delegation.startedAt) return;
  await updateDelegation(change.tx, delegation, { startedAt: new Date() });
  change.emit("delegation.started", {}, delegation.id);
}

/** What the delegation does next, worked out from its rows alone. Null once it has ended or has to wait. */
export async function nextMove(work: Work): Promise<Move | null> {
  await markStarted(work);
  await closeAbandonedTurn(work);

  const sending = await releaseNextCall(work);
  if (sending) return sending;

  const blocked = work.calls.find(({ status }) => status === "blocked");
  if (blocked) {
    await failWork(work, { reason: "blocked", message: `The call to ${blocked.tool} was refused: ${blocked.result}` });
  } else if (work.calls.some(({ status }) => isOpenCall(status))) {
    await park(work.change, work.delegation);
  } else if (work.turns.length >= LIMITS.turnsPerDelegation) {
    await failWork(work, { reason: "loop", message: `No answer after ${LIMITS.turnsPerDelegation} turns.` });
  } else {
    return beginTurn(work);
  }
  return null;
}
