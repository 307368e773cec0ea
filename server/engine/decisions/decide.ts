import type { Actor } from "@/server/contract/access";
import type { Decision, DecisionType, EscalationStatus } from "@/server/contract/escalations";
import { loadDelegation } from "@/server/store/delegations";
import { closeEscalation } from "@/server/store/escalations";
import type { EscalationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { loadStep } from "@/server/store/steps";
import { wake } from "../run/waiting";
import { callIn, loadWork, type Work } from "../work/work";
import { decideApproval, expireApproval } from "./approval";
import { decideReview } from "./review";
import { decideRuling } from "./ruling";
import { decideStuckWork, decideUnassigned } from "./stuck";
import { decideUnknownOutcome } from "./unknown-outcome";

const STATUS_AFTER: Record<DecisionType, EscalationStatus> = {
  approve: "approved",
  reject: "rejected",
  retry: "retried",
};

async function decideForWork(work: Work, { kind, callId }: EscalationRow, decision: Decision): Promise<void> {
  switch (kind) {
    case "approval":
      return decideApproval(work, callIn(work, callId), decision);
    case "unknown_outcome":
      return decideUnknownOutcome(work, callIn(work, callId), decision);
    case "review":
      return decideReview(work, decision);
    case "stuck":
      return decideStuckWork(work, decision);
  }
}

async function actOn(change: RunChange, delegationId: string, act: (work: Work) => Promise<void>): Promise<void> {
  const work = await loadWork(change, await loadDelegation(change.tx, delegationId));
  await act(work);
  await wake(change, work.delegation);
}

/** Carries out a decision on an open item. A refused edit throws, which undoes the whole change. */
export async function applyDecision(
  change: RunChange,
  escalation: EscalationRow,
  decision: Decision,
  by: Actor,
): Promise<void> {
  const { id: escalationId, kind, callId, delegationId, stepId } = escalation;
  await closeEscalation(change.tx, escalation, STATUS_AFTER[decision.decision], { ...decision, by });
  change.emit("escalation.decided", { escalationId, kind, callId, by, ...decision }, delegationId);
  if (delegationId) await actOn(change, delegationId, (work) => decideForWork(work, escalation, decision));
  else if (stepId) {
    const step = await loadStep(change.tx, stepId);
    await (step.ruling ? decideRuling(change, step, step.ruling, decision) : decideUnassigned(change, step, decision));
  }
}

/** Denies the item if its deadline has passed. */
export async function expireIfOverdue(change: RunChange, escalation: EscalationRow): Promise<void> {
  const { id: escalationId, status, expiresAt, callId, delegationId } = escalation;
  if (status !== "open" || !expiresAt || expiresAt > new Date()) return;
  await closeEscalation(change.tx, escalation, "expired");
  change.emit("escalation.expired", { escalationId }, delegationId);
  if (delegationId) await actOn(change, delegationId, (work) => expireApproval(work, callIn(work, callId)));
}
