import type { Actor } from "@/server/contract/access";
import { badInput, WatchbillError } from "@/server/contract/errors";
import { hasEnded, type Run, type RunStatus, type Signal } from "@/server/contract/runs";
import { pauseRun, redirectRun, resumeRun, steerRun } from "@/server/engine/run/signals";
import { cancelRun } from "@/server/engine/run/stop";
import { signalProblems } from "@/server/rules/check-signal";
import { readRun } from "@/server/store/read-runs";
import { changeRun, type RunChange } from "@/server/store/run-change";

const ACTIONS: Record<Signal["type"], (change: RunChange, signal: Signal) => Promise<void>> = {
  pause: pauseRun,
  resume: resumeRun,
  cancel: cancelRun,
  steer: steerRun,
  redirect: redirectRun,
};

/** Asking for the state that the run is already in is no error, so that a script can safely ask twice. */
function isMoot(type: Signal["type"], status: RunStatus): boolean {
  if (type === "resume") return status !== "paused" && !hasEnded(status);
  return (type === "cancel" && status === "cancelled") || (type === "pause" && status === "paused");
}

export async function signalRun(id: string, signal: Signal, by: Actor): Promise<Run> {
  const problems = signalProblems(signal);
  if (problems.length > 0) throw badInput(...problems);
  await changeRun(id, async (change) => {
    const { status } = change.run;
    if (isMoot(signal.type, status)) return;
    if (hasEnded(status)) throw new WatchbillError("CONFLICT", `The run has already ended: it is ${status}.`);
    change.emit("run.signalled", { signal: signal.type, by, message: signal.message || null });
    await ACTIONS[signal.type](change, signal);
  });
  return readRun(id);
}
