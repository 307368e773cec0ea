import type { Failure } from "@/server/contract/outcomes";
import type { MonitorLimits } from "@/server/contract/supervision";
import type { Thresholds } from "@/server/contract/thresholds";

/** A number past its limit. `message` is for people, and also names the fault to the agent. */
export type Breach = Failure & {
  observed: number | null;
  threshold: number | null;
  /** `near`: not past it yet. `run`: the limit is the whole run's, so no other agent would do better. */
  scope?: "near" | "run";
};

/** The share of its time or tokens at which an agent is asked to wrap up. */
const WRAP_UP_AT = 0.8;

export function rounded(value: number): number {
  return Math.round(value * 1000) / 1000;
}

export function limitsOf(thresholds: Thresholds): MonitorLimits {
  const { name, maxSeconds, maxIdleSeconds, maxTokens, maxRepeats, driftMax, qualityMin, maxCorrections, judge } =
    thresholds;
  return { name, maxSeconds, maxIdleSeconds, maxTokens, maxRepeats, driftMax, qualityMin, maxCorrections, judge };
}

export function outOfTime(seconds: number, { maxSeconds }: Thresholds): Breach {
  const message = `It worked for ${seconds.toFixed(1)} s; the limit is ${maxSeconds} s.`;
  return { reason: "timeout", observed: rounded(seconds), threshold: maxSeconds, message };
}

export function idleTooLong(seconds: number, { maxIdleSeconds }: Thresholds): Breach {
  const message = `It sent nothing for ${seconds.toFixed(1)} s; the limit is ${maxIdleSeconds} s.`;
  return { reason: "idle", observed: rounded(seconds), threshold: maxIdleSeconds, message };
}

export function outOfTokens(tokens: number, { maxTokens }: Thresholds): Breach {
  const message = `It generated ${tokens} tokens; the limit is ${maxTokens}.`;
  return { reason: "budget_exceeded", observed: tokens, threshold: maxTokens, message };
}

type Spent = { seconds: number; tokens: number };

export function exhaustion({ seconds, tokens }: Spent, limits: Thresholds): Breach | null {
  if (seconds >= limits.maxSeconds) return outOfTime(seconds, limits);
  return tokens >= limits.maxTokens ? outOfTokens(tokens, limits) : null;
}

export function nearExhaustion({ seconds, tokens }: Spent, limits: Thresholds): Breach | null {
  if (seconds >= limits.maxSeconds * WRAP_UP_AT) return { ...outOfTime(seconds, limits), scope: "near" };
  return tokens >= limits.maxTokens * WRAP_UP_AT ? { ...outOfTokens(tokens, limits), scope: "near" } : null;
}

export function offTopic(drift: number, { driftMax }: Thresholds): Breach {
  const message = `The reply drifted from the task: ${drift.toFixed(2)} against a limit of ${driftMax}.`;
  return { reason: "off_topic", observed: rounded(drift), threshold: driftMax, message };
}

export function poorQuality(quality: number, why: string, { qualityMin }: Thresholds): Breach {
  const message = `The judge scored its quality ${quality.toFixed(2)}; the minimum is ${qualityMin}. ${why}`.trim();
  return { reason: "quality_below_threshold", observed: quality, threshold: qualityMin, message };
}

export function looping({ tool, count }: { tool: string; count: number }, { maxRepeats }: Thresholds): Breach {
  const message = `It made the same call to ${tool} ${count} times, with the same result each time.`;
  return { reason: "loop", observed: count, threshold: maxRepeats, message };
}

/** A final answer that is cut off, or is empty with nothing done, is no answer. */
export function incompleteness(answer: string, finishReason: string | null, hasActed: boolean): Breach | null {
  const cutOff = finishReason === "length" || finishReason === "content_filter";
  if (!cutOff && (hasActed || answer.trim() !== "")) return null;
  const message = cutOff ? `The provider cut the answer off (${finishReason}).` : "The answer was empty.";
  return { reason: "incomplete", observed: null, threshold: null, message };
}
