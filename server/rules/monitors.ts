import { type Failure, MONITOR_REASONS, type Reason } from "@/server/contract/outcomes";
import type { MonitorLimits } from "@/server/contract/supervision";
import { DEFAULT_THRESHOLDS, type Thresholds } from "@/server/contract/thresholds";

/** A number past its limit. `message` is for people, and also names the fault to the agent. */
export type Breach = Failure & {
  observed: number | null;
  threshold: number | null;
  /**
   * `near`: not past it yet. `run`: the limit is the whole run's, so no other agent would do better. `ask`: nothing is
   * wrong with the work, but it has grown large enough to ask a person.
   */
  scope?: "near" | "run" | "ask";
};

/** The share of its time or tokens at which an agent is asked to wrap up. */
const WRAP_UP_AT = 0.8;
/** A model that shows nothing may be thinking, so it gets this many times the time of one that repeats itself. */
const PATIENCE_WITH_SILENCE = 5;

export function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

export function isMonitorReason(reason: Reason): boolean {
  return MONITOR_REASONS.some((each) => each === reason);
}

/** Whether the set has this breach recorded, and no more. */
export function isOnlyObserved({ reason, scope }: Breach, { observe }: Thresholds): boolean {
  return scope !== "run" && observe.some((each) => each === reason);
}

/** Of two limits on the same thing, one that somebody stated overrides one that nobody did. */
export function askAfterOf({ askAfter, maxSeconds, maxTokens }: Thresholds, extensions = 0): Thresholds["askAfter"] {
  function limit(unit: "seconds" | "tokens", stated: number | null): number | null {
    const amount = askAfter[unit];
    const isOverridden = stated !== null && amount === DEFAULT_THRESHOLDS.askAfter[unit];
    return amount === null || isOverridden ? null : amount * (1 + extensions);
  }
  const turns = askAfter.turns * (1 + extensions);
  return { seconds: limit("seconds", maxSeconds), tokens: limit("tokens", maxTokens), turns };
}

/** How long a reply may go with no output, even if its connection is kept alive. */
export function secondsWithoutOutput({ maxSecondsWithoutProgress, maxIdleSeconds }: Thresholds): number {
  const raised = maxIdleSeconds > DEFAULT_THRESHOLDS.maxIdleSeconds ? maxIdleSeconds : 0;
  return Math.max(PATIENCE_WITH_SILENCE * maxSecondsWithoutProgress, raised);
}

/** How long a judge or a reviewer may take. */
export function advisorSeconds({ maxIdleSeconds, maxSecondsWithoutProgress }: Thresholds): number {
  return Math.min(maxIdleSeconds, maxSecondsWithoutProgress);
}

export function limitsOf(thresholds: Thresholds): MonitorLimits {
  const { name, maxSeconds, maxIdleSeconds, maxTokens, maxSecondsWithoutProgress, maxTokensWithoutProgress } =
    thresholds;
  const { observe, maxRepeats, driftMax, qualityMin, maxCorrections, judge } = thresholds;
  return {
    name,
    maxSeconds,
    maxIdleSeconds,
    maxTokens,
    maxSecondsWithoutProgress,
    maxTokensWithoutProgress,
    askAfter: askAfterOf(thresholds),
    observe,
    maxRepeats,
    driftMax,
    qualityMin,
    maxCorrections,
    judge,
  };
}

export function outOfTime(seconds: number, limit: number): Breach {
  const message = `It worked for ${seconds.toFixed(1)} s; the limit is ${limit} s.`;
  return { reason: "timeout", observed: rounded(seconds), threshold: limit, message };
}

export function idleTooLong(seconds: number, limit: number): Breach {
  const message = `It sent nothing for ${seconds.toFixed(1)} s; the limit is ${limit} s.`;
  return { reason: "idle", observed: rounded(seconds), threshold: limit, message };
}

export function withoutOutput(seconds: number, limit: number): Breach {
  const message = `It produced nothing for ${seconds.toFixed(1)} s; the limit is ${limit} s.`;
  return { ...idleTooLong(seconds, limit), message };
}

export function outOfTokens(tokens: number, limit: number): Breach {
  const message = `It generated ${tokens} tokens; the limit is ${limit}.`;
  return { reason: "budget_exceeded", observed: tokens, threshold: limit, message };
}

export type Spent = { seconds: number; tokens: number };

function reached({ seconds, tokens }: Spent, { maxSeconds, maxTokens }: Thresholds, share: number): Breach[] {
  return [
    maxSeconds !== null && seconds >= maxSeconds * share ? outOfTime(seconds, maxSeconds) : [],
    maxTokens !== null && tokens >= maxTokens * share ? outOfTokens(tokens, maxTokens) : [],
  ].flat();
}

export function exhaustion(spent: Spent, limits: Thresholds): Breach[] {
  return reached(spent, limits, 1);
}

/** An agent is not asked to wrap up for a limit that is only observed. */
export function nearExhaustion(spent: Spent, limits: Thresholds): Breach | null {
  const near = reached(spent, limits, WRAP_UP_AT).find((breach) => !isOnlyObserved(breach, limits));
  return near ? { ...near, scope: "near" } : null;
}

export function longWork(unit: keyof Thresholds["askAfter"], used: number, limit: number): Breach {
  const amount = (value: number): string => `${Math.round(value).toLocaleString("en")} ${unit}`;
  const message = `It has used ${amount(used)}, and may use ${amount(limit)} without asking.`;
  return { reason: "long_work", observed: rounded(used), threshold: limit, message, scope: "ask" };
}

function stalled({ seconds, tokens }: Spent, limits: Thresholds, reason: Reason, what: string): Breach | null {
  const { maxSecondsWithoutProgress: mostSeconds, maxTokensWithoutProgress: mostTokens } = limits;
  if (tokens > mostTokens) {
    const message = `${what} for ${tokens} tokens; the limit is ${mostTokens}.`;
    return { reason, observed: tokens, threshold: mostTokens, message };
  }
  if (seconds <= mostSeconds) return null;
  const message = `${what} for ${seconds.toFixed(1)} s; the limit is ${mostSeconds} s.`;
  return { reason, observed: rounded(seconds), threshold: mostSeconds, message };
}

export function repeatingItself(spent: Spent, limits: Thresholds): Breach | null {
  return stalled(spent, limits, "loop", "Its reply repeated the same text");
}

export function withoutProgress(spent: Spent, limits: Thresholds): Breach | null {
  return stalled(spent, limits, "no_progress", "It said and found nothing new");
}

export function offTopic(drift: number, { driftMax }: Thresholds): Breach {
  const message = `The reply drifted from the task: ${drift.toFixed(2)} against a limit of ${driftMax}.`;
  return { reason: "off_topic", observed: rounded(drift), threshold: driftMax, message };
}

export function poorQuality(quality: number, why: string, { qualityMin }: Thresholds): Breach {
  const message = `The judge scored its quality ${quality.toFixed(2)}; the minimum is ${qualityMin}. ${why}`.trim();
  return { reason: "quality_below_threshold", observed: quality, threshold: qualityMin, message };
}

export function looping(tool: string, count: number, { maxRepeats }: Thresholds): Breach {
  const message = `It made the same call to ${tool} ${count} times, with the same result each time and nothing new between.`;
  return { reason: "loop", observed: count, threshold: maxRepeats, message };
}
