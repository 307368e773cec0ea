import { type CallStatus, isOpenCall } from "@/server/contract/calls";
import type { Failure } from "@/server/contract/outcomes";
import type { Effect } from "@/server/contract/tool";
import { type JsonObject, sameJson } from "@/server/contract/values";

/** What the gate's rules need to know of a stored call. */
export type CallRecord = {
  id: string;
  tool: string;
  effect: Effect;
  proposedArgs: JsonObject | null;
  args: JsonObject | null;
  status: CallStatus;
  escalated: boolean;
  comment: string | null;
  attempts: number;
  result: string | null;
};

export function wasEdited(call: CallRecord): boolean {
  return call.escalated && !sameJson(call.proposedArgs, call.args);
}

/** It has been sent, and has no result yet. */
export function isInFlight({ status, attempts }: CallRecord): boolean {
  return attempts > 0 && isOpenCall(status);
}

/** It was sent without an answer at least once, and nothing since has shown whether that took effect. */
export function mayHaveHappened(call: CallRecord): boolean {
  const { status, attempts } = call;
  return isInFlight(call) || (status === "failed" && attempts > 1) || (status === "expired" && attempts > 0);
}

/** The failure that a blocked call brings on its delegation. */
export function blockAmong(calls: CallRecord[]): Failure | null {
  const call = calls.find(({ status }) => status === "blocked");
  return call ? { reason: "blocked", message: `The call to ${call.tool} was refused: ${call.result}` } : null;
}

/** What the agent is told of a call that has ended. */
export function resultForAgent(call: CallRecord): string {
  const result = call.result ?? "";
  if (call.status !== "succeeded" && call.status !== "failed") {
    return call.attempts === 0
      ? `Not run: ${result}`
      : `Not run: ${result}\nAn earlier attempt got no answer and may have taken effect.`;
  }
  const preface = [
    wasEdited(call) && `A person changed the arguments before this ran. It ran with: ${JSON.stringify(call.args)}.`,
    call.comment && `The approver's comment: ${call.comment}`,
  ].filter(Boolean);
  if (call.status === "failed") return [`The tool failed: ${result}`, ...preface].join("\n");
  return preface.length > 0 ? [...preface, `Result: ${result}`].join("\n") : result;
}
