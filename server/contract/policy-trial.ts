import { z } from "zod";
import { argumentsSchema } from "./arguments";
import { problemSchema } from "./errors";
import { LIMITS } from "./limits";
import { policySchema, verdictSchema } from "./policy";
import { filledTextSchema, nameSchema, textSchema } from "./values";

export const trialRequestSchema = z.strictObject({
  /** Takes the place of the stored policy of its name. */
  draft: policySchema.optional(),
  agent: nameSchema,
  tool: nameSchema.optional(),
  /** In place of `tool`. `args` then holds the task. */
  on: z.literal("dispatch").optional(),
  args: argumentsSchema.default({}),
  capability: filledTextSchema(100).optional(),
  /** The agents that handed the work on, outermost first. */
  chain: z.array(nameSchema).max(10).default([]),
  /** Calls that this agent has already made in the run. */
  earlierCalls: z
    .array(z.strictObject({ tool: nameSchema, args: argumentsSchema.default({}) }))
    .max(LIMITS.trialCalls)
    .default([]),
  run: z
    .strictObject({
      pattern: filledTextSchema(100).default("delegate"),
      labels: z.record(z.string(), textSchema(1000)).default({}),
      tokens: z.number().min(0).default(0),
      usd: z.number().min(0).default(0),
    })
    .prefault({}),
});
export type TrialRequest = z.infer<typeof trialRequestSchema>;

const checkedRuleSchema = z.object({
  policy: z.string(),
  rule: z.string(),
  kind: z.enum(["rule", "limit"]),
  outcome: z.enum(["matched", "not_matched", "failed", "not_applicable"]),
  /** The rule's condition, or the limit's sum. */
  when: z.string().nullable(),
  decision: verdictSchema,
  detail: z.string().nullable(),
  shadow: z.boolean(),
  /** It gave the verdict. */
  decisive: z.boolean(),
});
export type CheckedRule = z.infer<typeof checkedRuleSchema>;

export const trialSchema = z.object({
  verdict: verdictSchema,
  reason: z.string(),
  rules: z.array(checkedRuleSchema),
  /** Why the gate would refuse the call before policy saw it. */
  problems: z.array(problemSchema),
});
export type Trial = z.infer<typeof trialSchema>;
