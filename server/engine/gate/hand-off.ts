import type { JsonObject } from "@/server/contract/values";
import { handOffBreach } from "@/server/rules/hand-offs";
import type { StepResult } from "@/server/rules/patterns/plan";
import { loadCall, updateCall } from "@/server/store/calls";
import { loadDelegation } from "@/server/store/delegations";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { insertSteps } from "@/server/store/steps";
import { assign, newStep } from "../run/dispatch";
import { wake } from "../run/waiting";
import { recordIntervention } from "../supervise/interventions";
import { chainOf, type Work } from "../work/work";
import { failCall, refuseCall, succeedCall } from "./settle";

/** Makes a step of work that an agent hands on. The call stays open until that step has ended. */
export async function handOff(work: Work, call: CallRow, args: JsonObject): Promise<void> {
  const { change, delegation, step, thresholds } = work;
  const order = { capability: String(args.capability), task: String(args.task) };
  const chain = chainOf(work);
  const breach = handOffBreach(order.capability, chain, await change.pinnedRegistry(), thresholds);
  if (breach) {
    await recordIntervention(work, breach, "refuse");
    const message = `${breach.message} Do the work yourself, or answer with what you have.`;
    return refuseCall(change, call, { refusal: "invalid", message });
  }
  const lineage = [...step.lineage, delegation.id];
  const child = newStep(step.runId, order, {
    role: step.role === "compensation" ? "compensation" : "task",
    stage: -1,
    position: 0,
    rootId: step.rootId,
    callId: call.id,
    lineage,
    chain,
  });
  await insertSteps(change.tx, [child]);
  await updateCall(change.tx, call, { status: "delegated" });
  change.emit("call.delegated", { callId: call.id, stepId: child.id }, delegation.id);
  await assign(change, child);
}

/** Gives a step's result to the agent that handed it on. A block goes up the whole chain. */
export async function handBack(change: RunChange, callId: string, { output, failure }: StepResult): Promise<void> {
  const call = await loadCall(change.tx, callId);
  if (!failure) await succeedCall(change, call, output ?? "");
  else if (failure.reason === "blocked")
    await refuseCall(change, call, { refusal: "blocked", message: failure.message });
  else await failCall(change, call, `The other agent failed (${failure.reason}). ${failure.message}`);
  await wake(change, await loadDelegation(change.tx, call.delegationId));
}
