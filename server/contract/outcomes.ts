import { z } from "zod";

export const REASONS = [
  "timeout",
  "idle",
  "budget_exceeded",
  "quality_below_threshold",
  "off_topic",
  "loop",
  "no_progress",
  "incomplete",
  "invalid_answer",
  "long_work",
  "cycle",
  "depth_exceeded",
  "blocked",
  "rejected",
  "operator",
  "quarantined",
  "agent_error",
  "tool_error",
  "no_agent",
  "template_error",
  "internal_error",
] as const;
export const reasonSchema = z.enum(REASONS);
export type Reason = z.infer<typeof reasonSchema>;

/** The reasons that a monitor gives. Each can be observed instead of acted on, and overruled by a person. */
export const MONITOR_REASONS = [
  "timeout",
  "idle",
  "budget_exceeded",
  "no_progress",
  "loop",
  "off_topic",
  "quality_below_threshold",
  "incomplete",
  "invalid_answer",
] as const satisfies Reason[];

export const failureSchema = z.object({ reason: reasonSchema, message: z.string() });
export type Failure = z.infer<typeof failureSchema>;

export const usageSchema = z.object({
  inputTokens: z.number(),
  /** The part of `inputTokens` that the provider read from its cache. */
  cachedInputTokens: z.number(),
  /** Reasoning is included. */
  outputTokens: z.number(),
  usd: z.number(),
  /** Some of the count is our estimate, because the provider gave none. */
  estimated: z.boolean(),
  /** `usd` leaves something out, because an agent has no price. */
  unpriced: z.boolean(),
});
export type Usage = z.infer<typeof usageSchema>;

export const outcomeSchema = z.enum(["succeeded", "failed", "redirected", "cancelled"]);
export type Outcome = z.infer<typeof outcomeSchema>;
