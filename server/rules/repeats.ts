import { type JsonObject, sameJson } from "@/server/contract/values";
import { type CallRecord, mayHaveHappened, wasEdited } from "./call";

/** The calls of this delegation, and those of every other that has worked on the same step or on a part of it. */
export type History = { own: CallRecord[]; others: CallRecord[]; mostTimes: (tool: string) => number };

function objection(earlier: CallRecord, args: JsonObject, byAnother: boolean): string | null {
  const asProposed = sameJson(earlier.proposedArgs, args);
  const asRun = sameJson(earlier.args, args);
  if (!asProposed && !asRun) return null;
  if (earlier.status === "rejected" || earlier.status === "expired") {
    return `this exact call has been refused already. ${earlier.result}`;
  }
  if (wasEdited(earlier)) {
    const edited = JSON.stringify(earlier.args);
    if (earlier.status === "succeeded") return `a person changed this call, and it has already run with ${edited}.`;
    if (asProposed) return `a person has already changed this call to ${edited}.`;
  }
  if (earlier.effect === "read") return null;
  if (byAnother && earlier.status === "succeeded") {
    return `another agent or attempt has already made this exact call for this task. Its result: ${earlier.result}`;
  }
  if (mayHaveHappened(earlier)) {
    return "an earlier attempt at this exact call may have taken effect, so it is not sent again.";
  }
  return null;
}

/** Why a proposal is turned down for repeating something that is settled, or null when it is new. */
export function repeatObjection(tool: string, args: JsonObject, { own, others, mostTimes }: History): string | null {
  for (const earlier of [...own, ...others]) {
    const found = earlier.tool === tool && objection(earlier, args, !own.includes(earlier));
    if (found) return found;
  }
  // The loop monitor goes by results, and a tool that gives a new receipt each time would never trip it.
  const done = own.filter(
    (call) => call.tool === tool && call.effect === "write" && call.status === "succeeded" && sameJson(call.args, args),
  );
  return done.length >= mostTimes(tool) ? `this exact call has already run ${done.length} times.` : null;
}
