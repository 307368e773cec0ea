import { isOpenCall } from "@/server/contract/calls";
import { HAND_OFF } from "@/server/contract/tool";
import { type CallRecord, wasEdited } from "./call";

export type Standing = { type: "go" } | { type: "wait" | "withdraw"; because: CallRecord };

function wasOverruled(call: CallRecord): boolean {
  if (call.status === "revise" || call.status === "repeated") return true;
  if (!call.escalated) return false;
  return wasEdited(call) || (!isOpenCall(call.status) && call.status !== "succeeded");
}

/**
 * Whether a call that policy approves may go ahead of the calls before it in the same reply. The model wrote it
 * expecting those to run as proposed: an email that confirms a refund must not outlive a change to the refund.
 */
export function standingAmong(call: CallRecord, before: CallRecord[]): Standing {
  if (call.effect === "read") return { type: "go" };
  const overruled = before.find(wasOverruled);
  if (overruled) return { type: "withdraw", because: overruled };
  const sideBySide = (earlier: CallRecord): boolean => call.tool === HAND_OFF && earlier.status === "delegated";
  const open = before.find((earlier) => isOpenCall(earlier.status) && !sideBySide(earlier));
  return open ? { type: "wait", because: open } : { type: "go" };
}
