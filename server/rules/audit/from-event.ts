import type { Actor } from "@/server/contract/access";
import { AUDIT_ACTIONS, type AuditAction } from "@/server/contract/audit";
import type { Escalation } from "@/server/contract/escalations";
import type { RunEvent } from "@/server/contract/events";

export type AuditRecord = {
  action: AuditAction;
  actor: Actor | null;
  subject: string | null;
  details?: object;
  runId?: string | null;
  at?: string;
};

/** What an event is about. A run's log has it in earlier events, but an audit entry must stand alone. */
export type About = { agent?: string | null; tool?: string | null; args?: object | null; proposedArgs?: object };

export function aboutItem({ agent, call }: Partial<Pick<Escalation, "agent" | "call">>): About {
  return { agent, tool: call?.tool, proposedArgs: call?.args };
}

const AUDITED = [
  ...AUDIT_ACTIONS.verdicts,
  ...AUDIT_ACTIONS.decisions,
  ...AUDIT_ACTIONS.signals,
  ...AUDIT_ACTIONS.grants,
  ...AUDIT_ACTIONS.trust,
];

/** Null for an event that the audit log does not keep. */
export function auditRecordOf(runId: string, { type, at, data }: RunEvent, about?: About): AuditRecord | null {
  const action = AUDITED.find((audited) => audited === type);
  if (!action) return null;
  const { by = null, ...details }: About & { by?: Actor | null } = { ...about, ...(data as object) };
  return { action, actor: by, subject: details.tool ?? details.agent ?? null, details, runId, at };
}
