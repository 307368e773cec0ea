import { isOpenCall } from "@/server/contract/calls";
import { HAND_OFF } from "@/server/contract/tool";
import { type CallRecord, wasEdited } from "./call";

export type Standing = { type: "go" } | { type: "wait" | "withdraw"; because: CallRecord };

function fellThrough({ status }: CallRecord): boolean {
  return !isOpenCall(status) && status !== "succeeded";
}

function wasOverruled(call: CallRecord): boolean {
  return (
    call.status === "revise" || call.status === "repeated" || wasEdited(call) || (call.escalated && fellThrough(call))
  );
}

/**
 * Whether a call with effects that policy approves may go ahead of the calls before it in the same reply. The model wrote it
 * expecting those to run as proposed: an email that confirms a refund must not outlive a change to the refund.
 * `elsewhere` holds other agents' calls for the same step, among them those of work that was handed on.
 */
export function standingAmong(call: CallRecord, before: CallRecord[], elsewhere: CallRecord[]): Standing {
  const undermining = before.find(
    (earlier) =>
      wasOverruled(earlier) ||
      // Calls to one tool are a batch, and the failure of one says nothing about the next.
      (earlier.effect !== "read" && earlier.tool !== call.tool && fellThrough(earlier)) ||
      (earlier.tool === HAND_OFF &&
        call.tool !== HAND_OFF &&
        elsewhere.some((other) => other.seq > earlier.seq && wasOverruled(other))),
  );
  if (undermining) return { type: "withdraw", because: undermining };
  const sideBySide = (earlier: CallRecord): boolean => call.tool === HAND_OFF && earlier.status === "delegated";
  const open = before.find((earlier) => isOpenCall(earlier.status) && !sideBySide(earlier));
  return open ? { type: "wait", because: open } : { type: "go" };
}
