import { setTimeout } from "node:timers/promises";
import type { RequestOptions } from "./connection.js";
import { Unreachable } from "./errors.js";

export const FOREVER = Number.POSITIVE_INFINITY;
export const POLL_SECONDS = 25;
const ANSWER_MS = (POLL_SECONDS + 10) * 1000;
const LEAST_ANSWER_MS = 2000;

export function warn(message: string): void {
  process.emitWarning(message, "WatchbillWarning");
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  // The caller gets the signal's own reason, as from fetch.
  await setTimeout(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Repeats a request through an outage, for `patienceMs`. Every gate route is safe to repeat. */
export async function persist<Answer>(
  attempt: (options: RequestOptions) => Promise<Answer>,
  patienceMs: number,
  signal?: AbortSignal,
): Promise<Answer> {
  const deadline = performance.now() + patienceMs;
  for (let failures = 0; ; failures++) {
    try {
      const timeoutMs = Math.min(Math.max(deadline - performance.now(), LEAST_ANSWER_MS), ANSWER_MS);
      return await attempt({ signal, timeoutMs });
    } catch (error) {
      const left = deadline - performance.now();
      if (!(error instanceof Unreachable && left > 0)) throw error;
      if (failures === 0 && patienceMs === FOREVER) warn(`${error.message}. Waiting for it to return.`);
      const backOff = 50 * 2 ** Math.min(failures, 5) * (1 + Math.random());
      await sleep(Math.min(error.retryAfterSeconds * 1000 + backOff, left), signal);
    }
  }
}
