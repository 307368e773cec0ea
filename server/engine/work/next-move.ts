import { isOpenCall } from "@/server/contract/calls";
import { blockAmong } from "@/server/rules/call";
import { updateDelegation } from "@/server/store/delegations";
import type { CallRow } from "@/server/store/rows";
import { clearDispatch } from "../gate/dispatch-rules";
import { releaseNextCall } from "../gate/release";
import { closeCalls } from "../outside/close-calls";
import { failWork } from "../run/finish";
import { park } from "../run/waiting";
import { checkBetweenTurns } from "../supervise/between-turns";
import { intervene } from "../supervise/intervene";
import { reviewMove } from "../supervise/review";
import type { Move } from "./move";
import { toolStepMove } from "./tool-step";
import { beginTurn, closeAbandonedTurn } from "./turn";
import { isQuarantined, type Work } from "./work";

async function markStarted({ change, delegation }: Work): Promise<void> {
  if (change.run.status === "queued") {
    change.update({ status: "running" });
    change.emit("run.started", {});
  }
  if (delegation.startedAt) return;
  await updateDelegation(change.tx, delegation, { startedAt: new Date() });
  change.emit("delegation.started", {}, delegation.id);
}

/** An agent that runs its own calls is listened to meanwhile, unless one of them is waiting for a person. */
function holdsUp({ status, askedAs }: CallRow): boolean {
  return askedAs ? status === "held" || status === "unknown" : isOpenCall(status);
}

async function findMove(work: Work): Promise<Move | null> {
  const { change, delegation, calls } = work;
  await closeAbandonedTurn(work);
  if (change.run.status === "paused" || delegation.heldFor) return null;
  if (isQuarantined(change, delegation.agent)) {
    const message = `An operator has quarantined ${delegation.agent}.`;
    await intervene(work, { reason: "quarantined", message, observed: null, threshold: null }, { blameless: true });
    return null;
  }
  if (!delegation.startedAt && !(await clearDispatch(work))) return null;
  await markStarted(work);
  if (work.step.call) return toolStepMove(work, work.step.call);
  if (delegation.answer !== null) {
    await closeCalls(work, calls, "The agent ended its task");
    return calls.some(holdsUp) ? null : reviewMove(work, delegation.answer);
  }

  const sending = await releaseNextCall(work);
  if (sending) return sending;
  const block = blockAmong(calls);
  if (block) {
    await failWork(work, block);
    return null;
  }
  if (calls.some(holdsUp)) return null;

  const repeats = await checkBetweenTurns(work);
  return delegation.state === "working" ? beginTurn(work, repeats) : null;
}

/** What the delegation does next, worked out from its rows alone. Null once it has ended or has been parked. */
export async function nextMove(work: Work): Promise<Move | null> {
  const move = await findMove(work);
  if (!move && work.delegation.state === "working") await park(work.change, work.delegation);
  return move;
}
