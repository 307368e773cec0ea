import { z } from "zod";
import { reasonSchema } from "./outcomes";
import type { Thresholds } from "./thresholds";
import { timeSchema } from "./values";

/** A delegation's numbers at one moment. A null score is unscored, which is not the same as good. */
export type Readings = {
  seconds: number;
  /** The longest silence of the latest turn. */
  idleSeconds: number;
  tokens: number;
  /** Spent on repeating itself. */
  secondsWithoutProgress: number;
  tokensWithoutProgress: number;
  repeats: number;
  drift: number | null;
  quality: number | null;
  /** The judge's reasons, or why a score is missing or came from a fallback. */
  remarks: string[];
};

export type MonitorLimits = Pick<
  Thresholds,
  | "name"
  | "maxSeconds"
  | "maxIdleSeconds"
  | "maxTokens"
  | "maxSecondsWithoutProgress"
  | "maxTokensWithoutProgress"
  | "askAfter"
  | "observe"
  | "maxRepeats"
  | "driftMax"
  | "qualityMin"
  | "maxCorrections"
  | "judge"
>;

export type NoteKind = "correction" | "wrap_up" | "steer" | "briefing" | "review" | "answer" | "carry_on";

/** `observe` is a breach that was only recorded. */
export const interventionActionSchema = z.enum([
  "correct",
  "wrap_up",
  "refuse",
  "redirect",
  "escalate",
  "terminate",
  "observe",
]);
export type InterventionAction = z.infer<typeof interventionActionSchema>;

export const interventionSchema = z.object({
  id: z.string(),
  delegationId: z.string(),
  agent: z.string(),
  reason: reasonSchema,
  message: z.string(),
  observed: z.number().nullable(),
  threshold: z.number().nullable(),
  action: interventionActionSchema,
  /** Null until it is known whether the task came right. `false_alarm`: a person found the work good as it was. */
  result: z.enum(["recovered", "not_recovered", "cancelled", "false_alarm"]).nullable(),
  /** The same number afterwards, and the tokens used since. Both are for interventions that kept the agent. */
  observedAfter: z.number().nullable(),
  tokens: z.number().nullable(),
  at: timeSchema,
});
export type Intervention = z.infer<typeof interventionSchema>;

export const trustSchema = z.object({ capability: z.string(), score: z.number(), samples: z.number() });
export type Trust = z.infer<typeof trustSchema>;

export const trustChangeSchema = trustSchema.extend({
  runId: z.string(),
  delegationId: z.string(),
  succeeded: z.boolean(),
  /** What said so. `outcome` is only how the work ended. */
  source: z.enum(["outcome", "test", "review", "feedback"]),
  quality: z.number().nullable(),
  before: z.number(),
  at: timeSchema,
});
export type TrustChange = z.infer<typeof trustChangeSchema>;
