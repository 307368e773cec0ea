import { repeatsOf } from "@/server/rules/loops";
import { isOnlyObserved, looping } from "@/server/rules/monitors";
import { updateDelegation } from "@/server/store/delegations";
import { unresolvedInterventions } from "@/server/store/interventions";
import type { CallRow } from "@/server/store/rows";
import type { Work } from "../context/work";
import { putBeforePerson, sendBack } from "../gate/propose";
import { recordIntervention, recordObserved, resolve } from "../run/interventions";
import { recordCorrection } from "./intervene";

// An agent that runs its own calls can be told something only in the gate's answer, and nobody can take its place.

/** For a call that policy has just cleared. If it would go round a loop once more, it is sent back, and in the end held. */
export async function stopIfLooping(work: Work, call: CallRow): Promise<void> {
  const { change, delegation, thresholds } = work;
  const count = call.status === "proposed" ? repeatsOf(call, delegation.recentCalls) : 0;
  if (count < thresholds.maxRepeats) return;
  const breach = looping(call.tool, count, thresholds);
  if (isOnlyObserved(breach, thresholds)) return recordObserved(work, [breach]);
  if (delegation.corrections < thresholds.maxCorrections) {
    await sendBack(work, call, await recordCorrection(work, breach));
    return updateDelegation(change.tx, delegation, { recentCalls: [] });
  }
  await recordIntervention(work, breach, "escalate");
  await putBeforePerson(work, call, `${breach.message} Its corrections are used up`);
}

/** A person has decided on a call. If it was held as a loop, approving it says that the monitor was wrong. */
export async function settleHeldLoop(
  { change, delegation, step }: Work,
  call: CallRow,
  isApproved: boolean,
): Promise<void> {
  if (call.turn !== null || !step.intervened || repeatsOf(call, delegation.recentCalls) === 0) return;
  for (const row of await unresolvedInterventions(change.tx, step.runId, step.id)) {
    if (row.reason !== "loop" || row.action !== "escalate") continue;
    resolve(change, row, isApproved ? "false_alarm" : "recovered");
    updateDelegation(change.tx, delegation, { recentCalls: [] });
  }
}
