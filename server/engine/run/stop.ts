import { isOpenCall } from "@/server/contract/calls";
import type { Failure, Outcome } from "@/server/contract/outcomes";
import { loadCalls, updateCall } from "@/server/store/calls";
import { openDelegations, updateDelegation } from "@/server/store/delegations";
import type { CallRow, DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { cancelOpenSteps, openStepsUnder, updateStep } from "@/server/store/steps";
import { refuseCall } from "../gate/settle";
import { voidEscalations } from "../inbox";
import { recallIfAbandoned } from "../remote/store-remote";
import { passBudgetOn } from "../supervise/budget";
import { resolveTheRest } from "../supervise/interventions";

export async function endDelegation(
  change: RunChange,
  delegation: DelegationRow,
  outcome: Outcome,
  failure: Failure | null,
): Promise<void> {
  const { id, agent, openTurn } = delegation;
  await updateDelegation(change.tx, delegation, {
    state: "ended",
    heldFor: null,
    outcome,
    failure,
    completedAt: new Date(),
  });
  change.emit("delegation.ended", { outcome, failure }, id);
  change.notify({ type: "work", agent });
  recallIfAbandoned(change, delegation);
  if (outcome !== "succeeded" || openTurn !== null) {
    change.notify({ type: "interrupt", delegationId: id, seq: change.run.lastSeq, ended: true });
  }
}

/** Closes the calls that an ending delegation leaves open. One that was sent stays `unknown`: it may have happened. */
async function abandonCalls(change: RunChange, calls: CallRow[], cause: string): Promise<void> {
  for (const call of calls.filter(({ status }) => isOpenCall(status) && status !== "unknown")) {
    if (call.attempts === 0) {
      await refuseCall(change, call, { refusal: "cancelled", message: `${cause}.` });
    } else {
      await updateCall(change.tx, call, { status: "unknown" });
      change.emit("call.lost", { callId: call.id, cause: `${cause} before the tool answered` }, call.delegationId);
    }
  }
}

async function cancelDelegations(change: RunChange, cause: string, stepId?: string): Promise<void> {
  for (const delegation of await openDelegations(change.tx, change.run.id, stepId)) {
    if (delegation.turnCount > 0 || delegation.gatedAt)
      await abandonCalls(change, await loadCalls(change.tx, delegation.id), cause);
    await endDelegation(change, delegation, "cancelled", null);
  }
}

/** Closes all that a delegation has open: its items, its calls, and the work that it handed on. */
export async function windUp(
  change: RunChange,
  delegation: DelegationRow,
  calls: CallRow[],
  cause: string,
): Promise<void> {
  const handedOn = calls.some(({ status }) => status === "delegated");
  for (const step of handedOn ? await openStepsUnder(change.tx, delegation.runId, delegation.id) : []) {
    await voidEscalations(change, { stepId: step.id }, cause);
    await cancelDelegations(change, cause, step.id);
    await updateStep(change.tx, step, { status: "cancelled" });
    await resolveTheRest(change, "cancelled", step);
  }
  await voidEscalations(change, { delegationId: delegation.id }, cause);
  await abandonCalls(change, calls, cause);
  // Whoever was next in line for the budget may have been relying on this one to pass it on.
  if (delegation.heldFor !== "budget") await passBudgetOn(change);
}

/** Cancels every step and delegation of the run that has not ended, wherever it is being worked on. */
export async function stopAllWork(change: RunChange, cause: string): Promise<void> {
  await voidEscalations(change, {}, cause);
  await cancelDelegations(change, cause);
  await cancelOpenSteps(change.tx, change.run.id);
  change.notify({ type: "halted", runId: change.run.id });
  await resolveTheRest(change, "cancelled");
}
