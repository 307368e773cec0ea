import { z } from "zod";
import { actorSchema } from "./access";
import { LIMITS } from "./limits";
import { idSchema, textSchema, timeSchema } from "./values";

export const feedbackRequestSchema = z.strictObject({
  /** Whether the work was really good. */
  ok: z.boolean(),
  comment: textSchema(LIMITS.commentChars).optional(),
  /** Without it, the feedback is on the work that the run ended with. */
  delegationId: idSchema.optional(),
});
export type FeedbackRequest = z.infer<typeof feedbackRequestSchema>;

export const feedbackSchema = z.object({ ok: z.boolean(), comment: z.string(), by: actorSchema, at: timeSchema });
export type Feedback = z.infer<typeof feedbackSchema>;
