import { z } from "zod";

export const REASONS = [
  "timeout",
  "idle",
  "budget_exceeded",
  "quality_below_threshold",
  "off_topic",
  "loop",
  "incomplete",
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

export const failureSchema = z.object({ reason: reasonSchema, message: z.string() });
export type Failure = z.infer<typeof failureSchema>;

export const usageSchema = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  usd: z.number(),
  /** Some of the count is our estimate, because the provider gave none. */
  estimated: z.boolean(),
});
export type Usage = z.infer<typeof usageSchema>;

export const outcomeSchema = z.enum(["succeeded", "failed", "redirected", "cancelled"]);
export type Outcome = z.infer<typeof outcomeSchema>;
