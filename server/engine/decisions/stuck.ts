import { badInput } from "@/server/contract/errors";
import type { Decision } from "@/server/contract/escalations";
import type { Failure } from "@/server/contract/outcomes";
import { steeringNote } from "@/server/rules/notes";
import type { StepRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { updateStep } from "@/server/store/steps";
import type { Work } from "../context/work";
import { endStep } from "../run/advance";
import { type Choice, chooseByRouting, chooseNamed, chooseReplacement, TOOL_STEP } from "../run/choose";
import { dispatch } from "../run/dispatch";
import { endWork, failWork, redirectWork } from "../run/finish";
import { chooseForPerson } from "../run/signals";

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

/** Corrections and redirects were used up. A retry starts the ladder afresh. */
export async function decideStuckWork(work: Work, { decision, output = "", agent, comment }: Decision): Promise<void> {
  const { change, delegation, step } = work;
  if (decision === "reject") return failWork(work, rejection(comment));
  const failure = delegation.failure ?? rejection(comment);
  if (decision === "approve") {
    await endWork(work, "failed", failure);
    return endStep(change, step, { status: "succeeded", doneBy: null, output, failure: null });
  }
  await redirectWork(work, failure, await chooseForRetry(change, step, agent, delegation.agent), { comment });
  updateStep(change.tx, step, { redirects: 0 });
}

/** No agent could take the step. */
export async function decideUnassigned(change: RunChange, step: StepRow, decided: Decision): Promise<void> {
  const { decision, output = "", agent, comment } = decided;
  if (decision === "approve")
    return endStep(change, step, { status: "succeeded", doneBy: null, output, failure: null });
  if (decision === "reject") {
    return endStep(change, step, { status: "failed", doneBy: null, output: null, failure: rejection(comment) });
  }
  const choice = await chooseForRetry(change, step, agent);
  if (comment) updateStep(change.tx, step, { steering: [...step.steering, comment] });
  await dispatch(change, step, choice, { briefing: comment ? steeringNote(comment) : undefined });
}
