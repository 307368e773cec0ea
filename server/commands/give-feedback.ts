import type { Actor } from "@/server/contract/access";
import { badInput, WatchbillError } from "@/server/contract/errors";
import type { FeedbackRequest } from "@/server/contract/feedback";
import { hasEnded, type Run } from "@/server/contract/runs";
import { NO_AGENT } from "@/server/contract/steps";
import { loadWork } from "@/server/engine/context/work";
import { recordFeedback } from "@/server/engine/supervise/feedback";
import { finalAttempts, findDelegation } from "@/server/store/delegations";
import { readRun } from "@/server/store/read-runs";
import type { DelegationRow } from "@/server/store/rows";
import { changeRun, type RunChange } from "@/server/store/run-change";

async function subjectsOf({ tx, run }: RunChange, delegationId: string | undefined): Promise<DelegationRow[]> {
  if (!delegationId) {
    if (hasEnded(run.status)) return finalAttempts(tx, run.id);
    throw new WatchbillError("CONFLICT", `The run has not ended: it is ${run.status}.`);
  }
  const delegation = await findDelegation(tx, run.id, delegationId);
  if (!delegation || delegation.agent === NO_AGENT)
    throw badInput({ path: "delegationId", message: "is not an agent's delegation in this run" });
  if (delegation.outcome === null || delegation.outcome === "cancelled" || !delegation.startedAt)
    throw new WatchbillError("CONFLICT", "This delegation has no outcome: it is under way, or it never got to finish.");
  return [delegation];
}

export async function giveFeedback(
  id: string,
  { ok, comment = "", delegationId }: FeedbackRequest,
  by: Actor,
): Promise<Run> {
  await changeRun(id, async (change) => {
    const subjects = await subjectsOf(change, delegationId);
    const feedback = { ok, comment, by, at: new Date().toISOString() };
    if (!delegationId) change.update({ feedback });
    change.emit("feedback.given", { ok, comment, by }, delegationId, {
      agent: subjects.length === 1 ? subjects[0]?.agent : null,
    });
    for (const subject of subjects) await recordFeedback(await loadWork(change, subject.id), feedback);
    change.notify({ type: "changed", topics: ["runs"] });
  });
  return readRun(id);
}
