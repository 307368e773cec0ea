import type { JsonObject } from "@/server/contract/values";
import { type CallRecord, sameArgs, wasEdited } from "./call";

function objection(earlier: CallRecord, args: JsonObject): string | null {
  const asProposed = sameArgs(earlier.proposedArgs, args);
  const asRun = sameArgs(earlier.args, args);
  if (!asProposed && !asRun) return null;
  if (earlier.status === "rejected" || earlier.status === "expired") {
    return `this exact call has been refused already. ${earlier.result}`;
  }
  if (wasEdited(earlier)) {
    const edited = JSON.stringify(earlier.args);
    if (earlier.status === "succeeded") return `a person changed this call, and it has already run with ${edited}.`;
    if (asProposed) return `a person has already changed this call to ${edited}.`;
  }
  if (earlier.status === "failed" && earlier.attempts > 1 && earlier.effect !== "read") {
    return "an earlier attempt at this exact call may have taken effect, so it is not sent again.";
  }
  return null;
}

/** Why a proposal is turned down for repeating something that is settled, or null when it is new. */
export function repeatObjection(tool: string, args: JsonObject, history: CallRecord[]): string | null {
  for (const earlier of history) {
    const found = earlier.tool === tool && objection(earlier, args);
    if (found) return found;
  }
  return null;
}
