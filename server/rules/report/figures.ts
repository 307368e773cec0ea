import type { Usage } from "@/server/contract/outcomes";
import type { Figures, ReasonCount, Remedy } from "@/server/contract/reports";
import { NO_USAGE, usageOf } from "../usage";

/** What is counted in a set of delegations. `intervened` is among those that succeeded or failed. */
export type Counts = Usage &
  Record<"dispatched" | "completed" | "failed" | "cancelled" | "interventions" | "intervened", number> & {
    durations: number[] | null;
  };

export const NO_COUNTS: Counts = {
  dispatched: 0,
  completed: 0,
  failed: 0,
  cancelled: 0,
  interventions: 0,
  intervened: 0,
  durations: null,
  ...NO_USAGE,
};

export const PERCENTILES = [0.5, 0.9, 0.99];

export function shareOf(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

/** A sum of floats depends on its order, which Postgres does not fix. Rounded, the same rows give the same figure. */
export function steady(value: number): number {
  return Number(value.toPrecision(10));
}

export function percentilesOf(values: number[] | null): Figures["durationSeconds"] {
  if (!values) return null;
  const [p50 = 0, p90 = 0, p99 = 0] = values.map(steady);
  return { p50, p90, p99 };
}

export function figuresOf(counts: Counts): Figures {
  const { dispatched, completed, failed, cancelled, interventions } = counts;
  const finished = completed + failed;
  return {
    dispatched,
    completed,
    failed,
    cancelled,
    unfinished: dispatched - finished - cancelled,
    interventions,
    successRate: shareOf(completed, finished),
    failureRate: shareOf(failed, finished),
    interventionRate: shareOf(counts.intervened, finished),
    usage: { ...usageOf(counts), usd: steady(counts.usd) },
    durationSeconds: percentilesOf(counts.durations),
  };
}

export function reasonsAmong(remedies: Remedy[]): ReasonCount[] {
  const counts = new Map<ReasonCount["reason"], number>();
  for (const { reason, count, action } of remedies)
    if (action !== "observe") counts.set(reason, (counts.get(reason) ?? 0) + count);
  return [...counts]
    .map(([reason, count]) => ({ reason, count }))
    .sort((a, b) => b.count - a.count || a.reason.localeCompare(b.reason));
}
