import type { Actor } from "@/server/contract/access";
import { WatchbillError } from "@/server/contract/errors";
import { hasEnded, type Run, type Signal } from "@/server/contract/runs";
import { cancelRun } from "@/server/engine/run/stop";
import { readRun } from "@/server/store/read-runs";
import { changeRun } from "@/server/store/run-change";

export async function signalRun(id: string, signal: Signal, by: Actor): Promise<Run> {
  await changeRun(id, async (change) => {
    const { status } = change.run;
    if (status === "cancelled") return;
    if (hasEnded(status)) throw new WatchbillError("CONFLICT", `The run has already ${status}.`);
    change.emit("run.signalled", { signal: signal.type, by, message: signal.message || null });
    await cancelRun(change);
  });
  return readRun(id);
}
