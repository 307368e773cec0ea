import type { Actor } from "@/server/contract/access";
import type { Decision, DecisionType, EscalationStatus } from "@/server/contract/escalations";
import { loadDelegation } from "@/server/store/delegations";
import { closeEscalation } from "@/server/store/escalations";
import type { EscalationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { wake } from "../run/waiting";
import { callIn, loadWork, type Work } from "../work/work";
import { decideApproval, expireApproval } from "./approval";
import { decideUnknownOutcome } from "./unknown-outcome";

const STATUS_AFTER: Record<DecisionType, EscalationStatus> = {
  approve: "approved",
  reject: "rejected",
  retry: "retried",
};

async function workBehind(change: RunChange, { delegationId }: EscalationRow): Promise<Work> {
  return loadWork(change, await loadDelegation(change.tx, delegationId ?? ""));
}

/** Carries out a decision on an open item. A refused edit throws, which undoes the whole change. */
export async function applyDecision(
  change: RunChange,
  escalation: EscalationRow,
  decision: Decision,
  by: Actor,
): Promise<void> {
  const { id: escalationId, kind, callId, delegationId } = escalation;
  await closeEscalation(change.tx, escalation, STATUS_AFTER[decision.decision], { ...decision, by });
  change.emit("escalation.decided", { escalationId, kind, callId, by, ...decision }, delegationId);
  const work = await workBehind(change, escalation);
  const decide = kind === "approval" ? decideApproval : decideUnknownOutcome;
  await decide(work, callIn(work, callId), decision);
  await wake(change, work.delegation);
}

/** Denies the item if its deadline has passed. */
export async function expireIfOverdue(change: RunChange, escalation: EscalationRow): Promise<void> {
  const { id: escalationId, status, expiresAt, callId, delegationId } = escalation;
  if (status !== "open" || !expiresAt || expiresAt > new Date()) return;
  await closeEscalation(change.tx, escalation, "expired");
  change.emit("escalation.expired", { escalationId }, delegationId);
  const work = await workBehind(change, escalation);
  await expireApproval(work, callIn(work, callId));
  await wake(change, work.delegation);
}
