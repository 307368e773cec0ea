import { z } from "zod";
import { capabilityNameSchema } from "./agent";
import { LIMITS } from "./limits";
import { filledTextSchema, nameSchema, textSchema } from "./values";

const labelsSchema = z
  .record(filledTextSchema(100), textSchema(200))
  .refine((labels) => Object.keys(labels).length <= LIMITS.labelsPerRun, `must be at most ${LIMITS.labelsPerRun}`);

export const budgetSchema = z
  .strictObject({ tokens: z.number().int().positive().optional(), usd: z.number().positive().optional() })
  .refine(({ tokens, usd }) => tokens !== undefined || usd !== undefined, "must set tokens, usd or both");
export type Budget = z.infer<typeof budgetSchema>;

export const runRequestSchema = z.strictObject({
  pattern: z.literal("delegate").default("delegate"),
  task: filledTextSchema(LIMITS.taskChars),
  agent: nameSchema.optional(),
  capability: capabilityNameSchema.optional(),
  priority: z.number().int().min(0).max(10).default(5),
  thresholds: nameSchema.default("default"),
  budget: budgetSchema.optional(),
  review: z.literal("always").optional(),
  labels: labelsSchema.default({}),
  idempotencyKey: filledTextSchema(200).optional(),
});
export type RunRequest = z.infer<typeof runRequestSchema>;
export type RunRequestInput = z.input<typeof runRequestSchema>;
export type Pattern = RunRequest["pattern"];
