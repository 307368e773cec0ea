import { z } from "zod";
import { actorSchema } from "./access";
import { LIMITS } from "./limits";
import { jsonObjectSchema, textSchema, timeSchema } from "./values";

/** "Allow this again": the same agent may make the same call without asking, for a while. */
export const grantRequestSchema = z.strictObject({
  seconds: z.number().positive().max(LIMITS.grantSeconds),
  /** Arguments that may differ from the approved call's. A number may only be lower, and keeps its sign. */
  vary: z.array(textSchema(200)).max(50).default([]),
});
export type GrantRequest = z.infer<typeof grantRequestSchema>;

export const grantSchema = z.object({
  id: z.string(),
  /** The run whose approval made it. */
  runId: z.string(),
  agent: z.string(),
  tool: z.string(),
  args: jsonObjectSchema,
  vary: z.array(z.string()),
  /** Each is `policy@version/rule`. A new version of that policy is not covered. */
  rules: z.array(z.string()),
  createdBy: actorSchema,
  createdAt: timeSchema,
  expiresAt: timeSchema,
  revokedBy: actorSchema.nullable(),
  revokedAt: timeSchema.nullable(),
});
export type Grant = z.infer<typeof grantSchema>;
