import type { RunRequest } from "@/server/contract/run-request";
import { planDelegate } from "@/server/rules/patterns/delegate";
import type { Plan, StepResult } from "@/server/rules/patterns/plan";
import type { StepRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { loadRequest } from "@/server/store/runs";
import { countSteps, insertSteps, loadStages, nextPendingStep, updateStep } from "@/server/store/steps";
import { handBack } from "../gate/hand-off";
import { resolveTheRest } from "../supervise/interventions";
import { assign, newStep } from "./dispatch";
import { stopAllWork } from "./stop";
import { noteIfWaiting } from "./waiting";

async function beginStage(
  change: RunChange,
  request: RunRequest,
  plan: Extract<Plan, { type: "stage" }>,
): Promise<void> {
  const { concurrency, maxFailures } = plan;
  const stage = change.run.stage + 1;
  change.update({ stage, concurrency, maxFailures });
  const steps = plan.steps.map((order, position) =>
    newStep(change.run.id, order, {
      stage,
      position,
      status: position < concurrency ? "active" : "pending",
      reviewed: request.review === "always" && order.delivered === true,
    }),
  );
  await insertSteps(change.tx, steps);
  for (const step of steps.slice(0, concurrency)) await assign(change, step);
}

/** Asks the pattern what comes next, and sets it going. */
export async function advanceRun(change: RunChange, request: RunRequest, stages: StepResult[][]): Promise<void> {
  const plan = planDelegate(request, stages);
  if (plan.type === "stage") return beginStage(change, request, plan);
  const end = { result: plan.result, completedAt: new Date() };
  if (plan.type === "succeed") {
    change.update({ ...end, status: "succeeded", output: plan.output });
    change.emit("run.succeeded", { output: plan.output });
  } else {
    change.update({ ...end, status: "failed", failure: plan.failure });
    change.emit("run.failed", { failure: plan.failure });
  }
}

/** Records a step's result, then starts the next of its stage or, if it was the last, moves the run on. */
export async function endStep(change: RunChange, step: StepRow, result: StepResult): Promise<void> {
  const { tx, run } = change;
  await updateStep(tx, step, result);
  if (step.intervened) await resolveTheRest(change, result.failure ? "failed" : "succeeded", step);
  if (step.callId) return handBack(change, step.callId, result);
  if (result.status === "failed" && (await countSteps(tx, run.id, run.stage, "failed")) > run.maxFailures) {
    await stopAllWork(change, "Another step failed");
  } else {
    const next = await nextPendingStep(tx, run.id, run.stage);
    if (next) {
      await updateStep(tx, next, { status: "active" });
      return assign(change, next);
    }
    if ((await countSteps(tx, run.id, run.stage, "active")) > 0) return noteIfWaiting(change);
  }
  await advanceRun(change, await loadRequest(tx, run.id), await loadStages(tx, run.id));
}
