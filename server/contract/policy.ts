import { z } from "zod";
import { actorSchema } from "./access";
import { emailSchema } from "./accounts";
import { callSummarySchema } from "./calls";
import { LIMITS } from "./limits";
import { YEAR_SECONDS } from "./time";
import { filledTextSchema, nameSchema, textSchema } from "./values";

/** From the most lenient to the strictest. */
export const VERDICTS = ["approve", "escalate", "revise", "block"] as const;
export const verdictSchema = z.enum(VERDICTS);
export type Verdict = z.infer<typeof verdictSchema>;

const expressionSchema = filledTextSchema(LIMITS.expressionChars);
/** A tool's name, or a glob. */
const toolPatternSchema = filledTextSchema(200);

/** What a rule or a limit can ask of the approval when it escalates. */
const escalationFields = {
  expiresInSeconds: z.number().positive().max(YEAR_SECONDS).optional(),
  /** Only these people may approve. */
  approvers: z.array(emailSchema).min(1).max(100).optional(),
  /** How many different people must. */
  minApprovals: z.number().int().min(1).max(5).optional(),
  excludeLauncher: z.boolean().optional(),
};

const ruleSchema = z.strictObject({
  name: filledTextSchema(100),
  tool: toolPatternSchema.optional(),
  /** In place of `tool`: the rule judges handing a task to an agent. */
  on: z.literal("dispatch").optional(),
  when: expressionSchema.optional(),
  decision: verdictSchema,
  reason: textSchema(1000).optional(),
  ...escalationFields,
});
export type Rule = z.infer<typeof ruleSchema>;

const limitSchema = z.strictObject({
  name: filledTextSchema(100),
  tool: toolPatternSchema,
  /** What each call adds. Without it, calls are counted. */
  sum: expressionSchema.optional(),
  per: z.enum(["run", "agent", "all"]).default("run"),
  max: z.number().min(0),
  windowSeconds: z.number().positive().max(YEAR_SECONDS).optional(),
  decision: verdictSchema.exclude(["approve"]).default("escalate"),
  reason: textSchema(1000).optional(),
  ...escalationFields,
});
export type Limit = z.infer<typeof limitSchema>;

export const policySchema = z.strictObject({
  kind: z.literal("Policy"),
  name: nameSchema,
  description: textSchema(2000).default(""),
  enabled: z.boolean().default(true),
  mode: z.enum(["enforce", "shadow"]).default("enforce"),
  rules: z.array(ruleSchema).max(LIMITS.rulesPerPolicy).default([]),
  limits: z.array(limitSchema).max(LIMITS.limitsPerPolicy).default([]),
});
export type Policy = z.infer<typeof policySchema>;

/** Who must approve, where a rule asks for more than any one approver. */
export const termsSchema = z.object({
  rule: z.string(),
  approvers: z.array(z.string()).nullable(),
  minApprovals: z.number(),
  excludeLauncher: z.boolean(),
});
export type Terms = z.infer<typeof termsSchema>;

const ruleMatchSchema = z.object({
  policy: z.string(),
  policyVersion: z.number(),
  rule: z.string(),
  /** `error` is a rule or a limit that could not be evaluated. */
  kind: z.enum(["rule", "limit", "error"]),
  /** The rule's condition, or the limit's sum. */
  when: z.string().nullable(),
  decision: verdictSchema,
  reason: z.string(),
  /** Recorded, not applied. */
  shadow: z.boolean(),
  expiresInSeconds: z.number().nullable(),
  terms: termsSchema.nullable(),
  /** A limit that other runs draw on too. */
  shared: z.boolean().optional(),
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
  /** Why it needs a person whatever the rules say, such as the agent's low trust. */
  caution: z.string().optional(),
  /** The earlier call, with the same arguments, whose effect this one would repeat. */
  repeatOf: callSummarySchema.omit({ tool: true, args: true }).optional(),
  /** The standing grant that answered an `escalate`. */
  grant: z.object({ id: z.string(), by: actorSchema }).optional(),
});
export type Judgement = z.infer<typeof judgementSchema>;
