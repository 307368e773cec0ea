import { v7 as newId } from "uuid";
import { isOpenCall } from "@/server/contract/calls";
import type { Failure, Outcome } from "@/server/contract/outcomes";
import { briefingNote } from "@/server/rules/notes";
import { callsForStep } from "@/server/store/calls";
import { updateStep } from "@/server/store/steps";
import { resolveCorrections } from "../supervise/interventions";
import { learnFrom } from "../supervise/trust";
import type { Work } from "../work/work";
import { endStep } from "./advance";
import type { Choice } from "./choose";
import { dispatch } from "./dispatch";
import { endDelegation, windUp } from "./stop";

/** A failure that says nothing about the agent, such as an outage, leaves its trust as it was. */
export type Blame = { blameless?: boolean };

export async function endWork(
  work: Work,
  outcome: Outcome,
  failure: Failure | null,
  { blameless }: Blame = {},
): Promise<void> {
  const { change, delegation, step, calls } = work;
  const leavesCallsOpen = calls.some(({ status }) => isOpenCall(status));
  if (outcome !== "succeeded" || leavesCallsOpen) await windUp(change, delegation, calls, "The delegation was stopped");
  if (step.intervened) await resolveCorrections(change, delegation, outcome);
  await endDelegation(change, delegation, outcome, failure);
  if (!blameless && !delegation.blameless && delegation.startedAt) learnFrom(work, outcome === "succeeded");
}

export async function succeedWork(work: Work, output: string): Promise<void> {
  await endWork(work, "succeeded", null);
  await endStep(work.change, work.step, { status: "succeeded", doneBy: work.delegation.agent, output, failure: null });
}

export async function failWork(work: Work, failure: Failure, blame?: Blame): Promise<void> {
  await endWork(work, "failed", failure, blame);
  await endStep(work.change, work.step, { status: "failed", doneBy: work.delegation.agent, output: null, failure });
}

/** Ends this attempt, and hands the step to another agent with word of what has been done so far. */
export async function redirectWork(
  work: Work,
  failure: Failure,
  to: Choice,
  how: Blame & { comment?: string } = {},
): Promise<void> {
  const { change, delegation, step } = work;
  const id = newId();
  change.emit(
    "delegation.redirected",
    { from: delegation.agent, to: to.agent.name, toDelegationId: id, failure },
    delegation.id,
  );
  await endWork(work, "redirected", failure, how);
  await updateStep(change.tx, step, {
    redirects: step.redirects + 1,
    steering: [...step.steering, how.comment || []].flat(),
  });
  const briefing = briefingNote(failure.reason, await callsForStep(change.tx, step.runId, step.rootId), step.steering);
  await dispatch(change, step, to, { id, replacesId: delegation.id, briefing });
}
