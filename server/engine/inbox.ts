import { v7 as newId } from "uuid";
import type { EscalationKind } from "@/server/contract/escalations";
import { closeEscalation, type EscalationScope, insertEscalation, openEscalations } from "@/server/store/escalations";
import type { Evidence } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { lastOutputOf, type Work } from "./work/work";

type Item = { kind: EscalationKind; reason: string; expiresInSeconds?: number | null } & Partial<Evidence>;

/** Puts a question about this delegation before a person. */
export async function escalate(work: Work, { kind, reason, expiresInSeconds, ...extra }: Item): Promise<void> {
  const { change, delegation, step } = work;
  const id = newId();
  const callId = extra.call?.id ?? null;
  await insertEscalation(change.tx, {
    ...{ id, runId: change.run.id, stepId: step.id, delegationId: delegation.id, callId, kind, reason },
    expiresAt: expiresInSeconds ? new Date(Date.now() + expiresInSeconds * 1000) : null,
    evidence: {
      agent: delegation.agent,
      scripted: delegation.scripted,
      chain: [delegation.agent],
      task: step.task,
      attempts: 1,
      lastOutput: lastOutputOf(work),
      call: null,
      ...extra,
    },
  });
  change.emit("escalation.opened", { escalationId: id, kind, reason, callId }, delegation.id);
}

/** Withdraws open items whose question no longer stands. */
export async function voidEscalations(change: RunChange, scope: EscalationScope, cause: string): Promise<void> {
  for (const escalation of await openEscalations(change.tx, change.run.id, scope)) {
    await closeEscalation(change.tx, escalation, "void");
    change.emit("escalation.voided", { escalationId: escalation.id, cause }, escalation.delegationId);
  }
}
