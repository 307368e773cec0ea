import type { Judgement } from "@/server/contract/policy";
import { deadlineOf, reasonsOf, termsOf } from "@/server/rules/approvals";
import { grantableRules } from "@/server/rules/grants";
import { updateCall } from "@/server/store/calls";
import type { CallRow, Evidence } from "@/server/store/rows";
import { escalate } from "../inbox";
import { toolsOf, type Work } from "../work/work";

async function evidenceOf(work: Work, call: CallRow): Promise<Evidence["call"]> {
  const { id, tool, effect, judgement } = call;
  const inputSchema = (await toolsOf(work)).find(({ name }) => name === tool)?.inputSchema ?? {};
  const grantable = call.status === "held" && call.attempts === 0 && grantableRules(judgement) !== null;
  return {
    id,
    tool,
    args: call.args ?? {},
    proposedArgs: call.proposedArgs ?? {},
    grantable,
    effect,
    inputSchema,
    judgement,
  };
}

export async function holdForApproval(work: Work, call: CallRow, judgement: Judgement): Promise<void> {
  await updateCall(work.change.tx, call, { status: "held", escalated: true });
  await escalate(work, {
    kind: "approval",
    reason: reasonsOf(judgement),
    terms: termsOf(judgement),
    expiresInSeconds: deadlineOf(judgement),
    call: await evidenceOf(work, call),
  });
}

/** The call may or may not have had its effect. Only a person can say, and only they can have it sent again. */
export async function holdAsUnknown(work: Work, call: CallRow, cause: string): Promise<void> {
  await updateCall(work.change.tx, call, { status: "unknown", escalated: true });
  work.change.emit("call.lost", { callId: call.id, cause }, call.delegationId);
  const reason = `The call to ${call.tool} may or may not have happened. ${cause}`;
  await escalate(work, {
    kind: "unknown_outcome",
    reason,
    attempts: call.attempts,
    call: await evidenceOf(work, call),
  });
}
