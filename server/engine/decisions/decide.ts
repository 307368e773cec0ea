import type { Actor } from "@/server/contract/access";
import type { Decision, DecisionType, EscalationStatus } from "@/server/contract/escalations";
import { aboutItem } from "@/server/rules/audit/from-event";
import { closeEscalation } from "@/server/store/escalations";
import type { EscalationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { loadStep } from "@/server/store/steps";
import { carryOn } from "../outside/session";
import { callIn, loadWork, type Work } from "../work/work";
import { type Decider, decideApproval, endorse, expireApproval } from "./approval";
import { decideQuestion } from "./question";
import { decideReview } from "./review";
import { decideRuling } from "./ruling";
import { decideStuckWork, decideUnassigned } from "./stuck";
import { decideUnknownOutcome } from "./unknown-outcome";

const STATUS_AFTER: Record<DecisionType, EscalationStatus> = {
  approve: "approved",
  reject: "rejected",
  retry: "retried",
};

function decideForWork(work: Work, item: EscalationRow, decision: Decision, by: Actor): Promise<void> {
  switch (item.kind) {
    case "approval":
      return decideApproval(work, item, decision, by);
    case "unknown_outcome":
      return decideUnknownOutcome(work, callIn(work, item.callId), decision);
    case "review":
      return decideReview(work, decision);
    case "question":
      return decideQuestion(work, decision);
    case "stuck":
      return decideStuckWork(work, decision);
  }
}

async function workBehind(change: RunChange, { delegationId }: EscalationRow): Promise<Work | null> {
  return delegationId ? loadWork(change, delegationId) : null;
}

/** Carries out a decision on an open item. One that is refused throws, which undoes the whole change. */
export async function applyDecision(
  change: RunChange,
  item: EscalationRow,
  given: Decision,
  decider: Decider,
): Promise<void> {
  const { id: escalationId, kind, callId, delegationId, stepId } = item;
  const work = await workBehind(change, item);
  const approving = kind === "approval" && given.decision === "approve";
  if (work && approving && !(await endorse(work, item, given, decider))) return;

  // The record names the arguments that were approved, whichever of the approvers wrote them.
  const decision = { ...given, args: (approving && item.editedArgs) || undefined, revision: undefined };
  const by = decider.actor;
  await closeEscalation(change.tx, item, STATUS_AFTER[decision.decision], { ...decision, by });
  change.emit(
    "escalation.decided",
    { escalationId, kind, callId, by, ...decision },
    delegationId,
    aboutItem(item.evidence),
  );
  if (work) {
    await decideForWork(work, item, decision, by);
    await carryOn(work);
  } else if (stepId) {
    const step = await loadStep(change.tx, stepId);
    await (step.ruling ? decideRuling(change, step, step.ruling, decision) : decideUnassigned(change, step, decision));
  }
}

/** Denies the item if its deadline has passed. */
export async function expireIfOverdue(change: RunChange, item: EscalationRow): Promise<void> {
  const { id: escalationId, status, expiresAt, delegationId } = item;
  if (status !== "open" || !expiresAt || expiresAt > new Date()) return;
  await closeEscalation(change.tx, item, "expired");
  change.emit("escalation.expired", { escalationId }, delegationId, aboutItem(item.evidence));
  const work = await workBehind(change, item);
  if (!work) return;
  await expireApproval(work, item);
  await carryOn(work);
}
