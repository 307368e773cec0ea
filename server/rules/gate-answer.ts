import type { GateAnswer } from "@/server/contract/gate";
import type { Judgement } from "@/server/contract/policy";
import type { Json } from "@/server/contract/values";
import { type CallRecord, wasEdited } from "./call";

type AskedCall = CallRecord & { runId: string; judgement: Judgement | null; output: { value: Json } | null };

type Ruling = Pick<GateAnswer, "decision" | "reason" | "cause">;

function approval(call: AskedCall): Ruling {
  if (!call.escalated) return { decision: "approve", reason: call.judgement?.reason ?? "", cause: "policy" };
  const act = wasEdited(call) ? "A person changed the arguments, and approved it." : "A person approved it.";
  return { decision: "approve", reason: call.comment ? `${act} Their comment: ${call.comment}` : act, cause: "person" };
}

function wait(reason: string): Ruling {
  return { decision: "escalate", reason, cause: "policy" };
}

function rulingOn(call: AskedCall, { isPaused, hasEnded }: { isPaused: boolean; hasEnded: boolean }): Ruling {
  const reason = `Not run: ${call.result}`;
  switch (call.status) {
    case "held":
      return wait(call.judgement?.reason ?? "");
    case "unknown":
      return hasEnded
        ? {
            decision: "block",
            reason: "The run has ended, and this call may or may not have happened.",
            cause: "person",
          }
        : wait("It may or may not have happened. A person has been asked.");
    case "proposed":
    case "approved":
    case "deferred":
    case "delegated":
      return isPaused ? wait("An operator has paused this work.") : approval(call);
    case "running":
    case "succeeded":
    case "failed":
      return approval(call);
    case "revise":
      return { decision: "revise", reason, cause: "policy" };
    case "expired":
      return { decision: "block", reason, cause: "expired" };
    case "rejected":
    case "cancelled":
    case "disabled":
      return { decision: "block", reason, cause: "person" };
    case "blocked":
    case "invalid":
    case "repeated":
    case "withdrawn":
      return { decision: "block", reason, cause: "policy" };
  }
}

/** Where a call stands, in the words that an agent running elsewhere is given. */
export function answerAbout(call: AskedCall & { isPaused: boolean; hasEnded: boolean }): GateAnswer {
  const { id, runId, status, output } = call;
  const hasRun = status === "succeeded" || status === "failed";
  return {
    id,
    runId,
    args: call.args ?? {},
    edited: wasEdited(call),
    ...rulingOn(call, call),
    result: hasRun ? { ok: status === "succeeded", output: output ? output.value : call.result } : null,
  };
}
