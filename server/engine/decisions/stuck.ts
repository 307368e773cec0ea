import { badInput } from "@/server/contract/errors";
import type { Decision } from "@/server/contract/escalations";
import type { Failure } from "@/server/contract/outcomes";
import { outputProblems, withoutFence } from "@/server/rules/answers/output-schema";
import { isMonitorReason } from "@/server/rules/monitors";
import { steeringNote } from "@/server/rules/notes";
import { extensionsToCarryOn } from "@/server/rules/progress";
import { updateDelegation } from "@/server/store/delegations";
import type { StepRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { updateStep } from "@/server/store/steps";
import { hasReplied } from "@/server/store/turns";
import { instruct, type Work } from "../context/work";
import { endStep } from "../run/advance";
import { type Choice, chooseByRouting, chooseNamed, chooseReplacement, TOOL_STEP } from "../run/choose";
import { dispatch } from "../run/dispatch";
import { type Blame, endWork, failWork, redirectWork, succeedWork } from "../run/finish";
import { chooseForPerson } from "../run/signals";
import { overrule } from "../supervise/feedback";

export function rejection(comment: string | undefined): Failure {
  return { reason: "rejected", message: `A person rejected it. ${comment ?? ""}`.trim() };
}

async function chooseForRetry(
  change: RunChange,
  step: StepRow,
  named: string | undefined,
  last?: string,
): Promise<Choice> {
  change.pinLatest();
  if (step.call) {
    if (named) throw badInput({ path: "agent", message: "does not go with a step that calls a tool" });
    return TOOL_STEP;
  }
  if (named) return chooseForPerson(change, step, named);
  const { pinned } = step;
  const again = last ?? step.agent;
  const choice =
    (pinned ? null : await chooseReplacement(change, step)) ??
    (again ? await chooseNamed(change, step, again, "A person asked it to try again.") : null) ??
    (pinned ? null : await chooseByRouting(change, step));
  if (choice) return choice;
  throw badInput({ path: "agent", message: "is required: there is still no agent that can take this task" });
}

/** What a person writes is held to the run's `outputSchema` too. */
export function checkedOutput({ outputSchema }: StepRow, output: string): string {
  if (!outputSchema) return output;
  const problems = outputProblems(output, outputSchema);
  if (problems.length > 0) throw badInput(...problems);
  return withoutFence(output);
}

function answerByHand(change: RunChange, step: StepRow, output: string): Promise<void> {
  return endStep(change, step, {
    status: "succeeded",
    doneBy: null,
    output: checkedOutput(step, output),
    failure: null,
  });
}

async function carryOn({ change, delegation, step, thresholds }: Work, comment: string | undefined): Promise<void> {
  if (delegation.waitingFor === "limit") {
    const extensions = extensionsToCarryOn(delegation, delegation.turnCount, thresholds);
    updateDelegation(change.tx, delegation, { extensions });
  }
  if (delegation.waitingFor === "limit" || delegation.waitingFor === "outage")
    updateDelegation(change.tx, delegation, { waitingFor: null });
  if (!comment) return;
  updateStep(change.tx, step, { steering: [...step.steering, comment] });
  instruct(change, delegation, "steer", steeringNote(comment));
}

/** To deliver the agent's own answer as it was is to say that the monitor which stopped it was wrong. */
async function approveStuckWork(work: Work, output: string, failure: Failure, blame: Blame): Promise<void> {
  const { change, delegation, step } = work;
  if (isMonitorReason(failure.reason) && (await hasReplied(change.tx, delegation.id, output))) {
    await overrule(work, failure.reason);
    return succeedWork(work, checkedOutput(step, output), { isApproved: true });
  }
  await endWork(work, "failed", failure, blame);
  return answerByHand(change, step, output);
}

/** Unless the item `carriesOn`, corrections and redirects were used up, and a retry starts the ladder afresh. */
export async function decideStuckWork(work: Work, decided: Decision, carriesOn: boolean): Promise<void> {
  const { change, delegation, step } = work;
  const { decision, output = "", agent, comment } = decided;
  if (decision === "reject") return failWork(work, rejection(comment), { blameless: delegation.delayed });
  if (decision === "retry" && carriesOn && (agent ?? delegation.agent) === delegation.agent)
    return carryOn(work, comment);
  const failure = delegation.failure ?? { reason: "operator", message: "A person stepped in." };
  const blame = { blameless: carriesOn };
  if (decision === "approve") return approveStuckWork(work, output, failure, blame);
  await redirectWork(work, failure, await chooseForRetry(change, step, agent, delegation.agent), { comment, ...blame });
  updateStep(change.tx, step, { redirects: 0 });
}

/** No agent could take the step. */
export async function decideUnassigned(change: RunChange, step: StepRow, decided: Decision): Promise<void> {
  const { decision, output = "", agent, comment } = decided;
  if (decision === "approve") return answerByHand(change, step, output);
  if (decision === "reject") {
    return endStep(change, step, { status: "failed", doneBy: null, output: null, failure: rejection(comment) });
  }
  const choice = await chooseForRetry(change, step, agent);
  if (comment) updateStep(change.tx, step, { steering: [...step.steering, comment] });
  await dispatch(change, step, choice, { briefing: comment ? steeringNote(comment) : undefined });
}
