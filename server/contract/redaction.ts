import { z } from "zod";
import { LIMITS } from "./limits";
import { filledTextSchema, idSchema } from "./values";

export const REDACTED = "[redacted]";

export const leakSchema = z.strictObject({
  id: idSchema,
  text: filledTextSchema(LIMITS.secretChars)
    .min(LIMITS.shortestRedaction, `must be at least ${LIMITS.shortestRedaction} characters`)
    .refine((text) => !REDACTED.includes(text), `must not be part of "${REDACTED}"`),
});

export const redactionSchema = leakSchema.extend({ reason: filledTextSchema(LIMITS.commentChars) });
export type Redaction = z.infer<typeof redactionSchema>;

/** A place is one stored record, such as an event or a call. */
export const placesSchema = z.object({
  total: z.number(),
  places: z.array(z.object({ table: z.string(), count: z.number() })),
});
export type Places = z.infer<typeof placesSchema>;
