import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { isKeptWaiting } from "@/server/store/sessions";
import type { Gauges } from "../../monitor/gauges";

const LOOK_EVERY_MS = 200;

/**
 * An agent that has named no task cannot be left and come back to, so its turn stays open through an interrupt. From then
 * until `done`, the time that its calls wait at the gate is taken off its clocks.
 */
export async function excuseWaits(
  delegationId: string,
  gauges: Gauges,
  interrupted: AbortSignal,
  done: AbortSignal,
): Promise<void> {
  try {
    if (!interrupted.aborted) await once(interrupted, "abort", { signal: done });
    for (let since = performance.now(); ; since = performance.now()) {
      await sleep(LOOK_EVERY_MS, undefined, { signal: done });
      if ((await isKeptWaiting(delegationId)) && !done.aborted) gauges.excuse(performance.now() - since);
    }
  } catch (err) {
    if (!done.aborted) log.warn({ err, delegationId }, "could not tell whether an agent is waiting; its clocks run on");
  }
}
