import { isInFlight } from "@/server/rules/call";
import { callsForStep } from "@/server/store/calls";
import type { RunChange } from "@/server/store/run-change";
import { activeSteps } from "@/server/store/steps";
import { advanceRun } from "./advance";
import { resumeRun } from "./signals";
import { stopAllWork } from "./stop";

/** A compensation is never cut short, nor an action that has been sent: its outcome decides whether it is undone. */
async function mustRunItsCourse({ tx, run }: RunChange): Promise<boolean> {
  const [step] = await activeSteps(tx, run.id, run.stage);
  if (!step) return false;
  if (step.role !== "action") return true;
  const calls = step.call ? await callsForStep(tx, run.id, step.rootId) : [];
  return calls.some((call) => call.status === "succeeded" || isInFlight(call));
}

export async function cancelRun(change: RunChange): Promise<void> {
  change.update({ cancelling: true });
  if (change.run.pattern === "saga") {
    if (change.run.status === "paused") await resumeRun(change);
    if (await mustRunItsCourse(change)) return;
  }
  await stopAllWork(change, "The run was cancelled");
  await advanceRun(change);
}
