import { setTimeout as sleep } from "node:timers/promises";
import { AgentError, type ReplyPart } from "../types";
import type { Link } from "./link";
import { Declined } from "./requests";
import type { TaskView } from "./task-view";
import type { Update } from "./updates";

const ALIVE: ReplyPart = { type: "progress", chars: 0 };

/** Short at first, for quick tasks, and then once a second. */
function pause(round: number, signal: AbortSignal): Promise<void> {
  return sleep(Math.min(50 * 2 ** round, 1000), undefined, { signal }).catch(() => signal.throwIfAborted());
}

export const FORGOTTEN = "The agent no longer knows the task. It may have restarted.";

export function isGone(error: unknown): boolean {
  return error instanceof Declined && error.reason === "TASK_NOT_FOUND";
}

export function mayPass(error: unknown): error is AgentError {
  return error instanceof AgentError && (error.fault === "outage" || error.fault === "dropped");
}

/** Reads a stream until the task stops working. A stream that breaks first is no fault: the task is still there. */
export async function* listen(updates: AsyncIterable<Update>, view: TaskView): AsyncGenerator<ReplyPart> {
  try {
    for await (const update of updates) {
      if (update.type !== "task") yield ALIVE;
      yield* view.take(update);
      if (!view.isWorking) return;
    }
  } catch (error) {
    if (!mayPass(error) && !(error instanceof Declined)) throw error;
  }
}

/**
 * Follows a task until it stops working, through any break in the connection: only the monitors end the wait. It always
 * finishes on a reading of the whole task, because a subscription misses what came before it.
 */
export async function* follow(link: Link, id: string, view: TaskView, signal: AbortSignal): AsyncGenerator<ReplyPart> {
  for (let round = 0; ; round++) {
    try {
      yield* view.take(await link.read(id, signal));
      if (!view.isWorking) return;
      if (link.route.streaming) yield* listen(link.subscribe(id, signal), view);
      else yield ALIVE;
    } catch (error) {
      if (error instanceof Declined && !view.isWorking) return;
      if (isGone(error)) throw new AgentError("lost", FORGOTTEN);
      if (!mayPass(error)) throw error;
    }
    await pause(round, signal);
  }
}

/** Whether the task has been cancelled. If not, it had ended already or the agent has forgotten it. */
export async function cancelTask(link: Link, id: string, signal: AbortSignal): Promise<boolean> {
  try {
    const { stage } = (await link.cancel(id, signal)).status;
    if (stage === "working")
      throw new AgentError("dropped", "The agent has been asked to cancel, and is still working.");
    return stage !== "completed" && stage !== "failed" && stage !== "rejected";
  } catch (error) {
    if (isGone(error)) return false;
    if (!(error instanceof Declined)) throw error;
    const { stage } = (await link.read(id, signal)).status;
    if (stage === "working") throw new AgentError("dropped", `The agent is still working. ${error.message}`);
    return stage === "canceled";
  }
}

/** Two tasks for one delegation must not run side by side, so one that cannot be cancelled is waited out. */
export async function stopTask(link: Link, id: string, signal: AbortSignal): Promise<boolean> {
  for (let round = 0; ; round++) {
    try {
      return await cancelTask(link, id, signal);
    } catch (error) {
      if (!mayPass(error)) throw error;
    }
    await pause(round, signal);
  }
}
