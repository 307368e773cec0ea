import type { RunChange } from "@/server/store/run-change";
import { reopenSteps } from "@/server/store/steps";
import { advanceRun, startPending } from "./advance";

/**
 * Takes up a failed run where it failed: the steps of its last stage that did not succeed are done again. A saga has
 * unwound instead, so its planner goes forward again over the steps that no longer stand.
 */
export async function retryRun(change: RunChange): Promise<void> {
  const { tx, run } = change;
  change.pinLatest();
  change.update({ status: "running", failure: null, result: null, completedAt: null, retriedAtStage: run.stage + 1 });
  change.emit("run.retried", {});
  if (run.pattern !== "saga") reopenSteps(tx, run.id, run.stage);
  if (!(await startPending(change, run.concurrency))) await advanceRun(change);
}
