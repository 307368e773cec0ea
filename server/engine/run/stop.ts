import { isOpenCall } from "@/server/contract/calls";
import type { Failure, Outcome } from "@/server/contract/outcomes";
import { loadCalls, updateCall } from "@/server/store/calls";
import { openDelegations, updateDelegation } from "@/server/store/delegations";
import type { CallRow, DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { cancelOpenSteps } from "@/server/store/steps";
import { refuseCall } from "../gate/settle";
import { voidEscalations } from "../inbox";

export async function endDelegation(
  change: RunChange,
  delegation: DelegationRow,
  outcome: Outcome,
  failure: Failure | null,
): Promise<void> {
  await updateDelegation(change.tx, delegation, { state: "ended", outcome, failure, completedAt: new Date() });
  change.emit("delegation.ended", { outcome, failure }, delegation.id);
  change.notify({ type: "work", agent: delegation.agent });
}

/** Closes the calls that an ending delegation leaves open. One that was sent stays `unknown`: it may have happened. */
export async function abandonCalls(change: RunChange, calls: CallRow[], cause: string): Promise<void> {
  for (const call of calls.filter(({ status }) => isOpenCall(status) && status !== "unknown")) {
    if (call.status !== "running" && call.attempts === 0) {
      await refuseCall(change, call, { refusal: "cancelled", message: `${cause}.` });
    } else {
      await updateCall(change.tx, call, { status: "unknown" });
      change.emit("call.lost", { callId: call.id, cause: `${cause} before the tool answered` }, call.delegationId);
    }
  }
}

/** Cancels every step and delegation of the run that has not ended, wherever it is being worked on. */
export async function stopAllWork(change: RunChange, cause: string): Promise<void> {
  const { tx, run } = change;
  await voidEscalations(change, {}, cause);
  for (const delegation of await openDelegations(tx, run.id)) {
    await abandonCalls(change, await loadCalls(tx, delegation.id), cause);
    await endDelegation(change, delegation, "cancelled", null);
    change.notify({ type: "interrupt", delegationId: delegation.id, seq: run.lastSeq, ended: true });
  }
  await cancelOpenSteps(tx, run.id);
}

export async function cancelRun(change: RunChange): Promise<void> {
  await stopAllWork(change, "The run was cancelled");
  change.update({ status: "cancelled", completedAt: new Date() });
  change.emit("run.cancelled", {});
}
