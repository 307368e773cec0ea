import { z } from "zod";
import { actorSchema } from "./access";
import { resourceKeySchema } from "./apply";
import { LIMITS } from "./limits";
import { filledTextSchema, timeSchema } from "./values";

export const secretValueSchema = filledTextSchema(LIMITS.secretChars);

/** All that can be read back of a secret. */
export const secretInfoSchema = z.object({
  name: z.string(),
  updatedAt: timeSchema,
  updatedBy: actorSchema,
  usedBy: z.array(resourceKeySchema),
});
export type SecretInfo = z.infer<typeof secretInfoSchema>;
