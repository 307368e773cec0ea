import type { JsonObject } from "@/server/contract/values";
import { handOffBreach } from "@/server/rules/hand-offs";
import type { StepResult } from "@/server/rules/patterns/plan";
import { loadCall } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { insertSteps } from "@/server/store/steps";
import { wake } from "../context/waiting";
import { chainOf, loadWork, type Work } from "../context/work";
import { settleBuiltIn } from "../gate/settle";
import { assign, newStep } from "./dispatch";
import { recordIntervention } from "./interventions";

/** Makes a step of work that an agent hands on. The call stays open until that step has ended. */
export async function handOff(work: Work, call: CallRow, args: JsonObject): Promise<void> {
  const { change, delegation, step, thresholds } = work;
  const order = { capability: String(args.capability), task: String(args.task) };
  const chain = chainOf(work);
  const breach = handOffBreach(order.capability, chain, await change.pinnedRegistry(), thresholds);
  if (breach) {
    await recordIntervention(work, breach, "refuse");
    const message = `${breach.message} Do the work yourself, or answer with what you have.`;
    return settleBuiltIn(work, call, { type: "refuse", refusal: "invalid", message });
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
  insertSteps(change.tx, [child]);
  await settleBuiltIn(work, call, { type: "delegate", stepId: child.id });
  await assign(change, child);
}

/** Gives a step's result to the agent that handed it on. A block goes up the whole chain. */
export async function handBack(
  change: RunChange,
  callId: string,
  { output, failure }: StepResult,
  blameless: boolean,
): Promise<void> {
  const call = await loadCall(change.tx, callId);
  const work = await loadWork(change, call.delegationId);
  if (failure?.reason === "blocked") {
    await settleBuiltIn(work, call, { type: "refuse", refusal: "blocked", message: failure.message, blameless });
  } else {
    const text = failure ? `The other agent failed (${failure.reason}). ${failure.message}` : (output ?? "");
    await settleBuiltIn(work, call, { type: "complete", ok: !failure, text });
  }
  wake(change, work.delegation);
}
