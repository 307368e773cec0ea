import { z } from "zod";
import { LIMITS } from "./limits";
import { filledTextSchema, nameSchema, textSchema } from "./values";

/** From the most lenient to the strictest. */
export const VERDICTS = ["approve", "escalate", "revise", "block"] as const;
export const verdictSchema = z.enum(VERDICTS);
export type Verdict = z.infer<typeof verdictSchema>;

const YEAR_SECONDS = 365 * 24 * 3600;

export const ruleSchema = z.strictObject({
  name: filledTextSchema(100),
  /** A tool's name, or a glob. */
  tool: filledTextSchema(200),
  when: filledTextSchema(LIMITS.expressionChars).optional(),
  decision: verdictSchema,
  reason: textSchema(1000).optional(),
  expiresInSeconds: z.number().positive().max(YEAR_SECONDS).optional(),
});
export type Rule = z.infer<typeof ruleSchema>;

export const policySchema = z.strictObject({
  kind: z.literal("Policy"),
  name: nameSchema,
  description: textSchema(2000).default(""),
  enabled: z.boolean().default(true),
  mode: z.enum(["enforce", "shadow"]).default("enforce"),
  rules: z.array(ruleSchema).max(LIMITS.rulesPerPolicy).default([]),
});
export type Policy = z.infer<typeof policySchema>;

export const ruleMatchSchema = z.object({
  policy: z.string(),
  policyVersion: z.number(),
  rule: z.string(),
  when: z.string().nullable(),
  decision: verdictSchema,
  reason: z.string(),
  /** Recorded, not applied. */
  shadow: z.boolean(),
  expiresInSeconds: z.number().nullable(),
});
export type RuleMatch = z.infer<typeof ruleMatchSchema>;

export const judgementSchema = z.object({
  verdict: verdictSchema,
  reason: z.string(),
  /** The rule that decided, or null when none matched and the default applied. */
  match: ruleMatchSchema.nullable(),
  matches: z.array(ruleMatchSchema),
  /** The registry revision whose policies were read. */
  revision: z.number(),
});
export type Judgement = z.infer<typeof judgementSchema>;
