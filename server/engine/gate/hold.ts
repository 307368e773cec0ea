import type { Judgement } from "@/server/contract/policy";
import { updateCall } from "@/server/store/calls";
import type { CallRow, Evidence } from "@/server/store/rows";
import { escalate } from "../inbox";
import { toolsOf, type Work } from "../work/work";

async function evidenceOf(work: Work, { id, tool, args, effect, judgement }: CallRow): Promise<Evidence["call"]> {
  const inputSchema = (await toolsOf(work)).find(({ name }) => name === tool)?.inputSchema ?? {};
  return { id, tool, args: args ?? {}, effect, inputSchema, judgement };
}

export async function holdForApproval(work: Work, call: CallRow, { reason, matches }: Judgement): Promise<void> {
  await updateCall(work.change.tx, call, { status: "held", escalated: true });
  const deadlines = matches.flatMap(({ decision, shadow, expiresInSeconds }) =>
    decision === "escalate" && !shadow && expiresInSeconds ? expiresInSeconds : [],
  );
  const expiresInSeconds = deadlines.length > 0 ? Math.min(...deadlines) : null;
  await escalate(work, { kind: "approval", reason, expiresInSeconds, call: await evidenceOf(work, call) });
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
