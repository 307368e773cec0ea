import type { Actor } from "@/server/contract/access";
import type { BlackboardEntry, BlackboardWrite } from "@/server/contract/blackboard";
import { WatchbillError } from "@/server/contract/errors";
import { writeEntry } from "@/server/engine/run/blackboard";
import { changeRun } from "@/server/store/run-change";

/** A failed run can still be written to, because it can be retried. */
export function writeBlackboard(runId: string, write: BlackboardWrite, by: Actor): Promise<BlackboardEntry> {
  return changeRun(runId, (change) => {
    const { status } = change.run;
    if (status === "succeeded" || status === "cancelled") {
      throw new WatchbillError("CONFLICT", `The run has already ended: it is ${status}.`);
    }
    return writeEntry(change, write, { by: by.name, delegationId: null });
  });
}
