import { z } from "zod";
import { actorSchema } from "./access";
import { filledTextSchema, jsonObjectSchema, timeSchema } from "./values";

export const templateNameSchema = filledTextSchema(100);

/** A run request, saved to be launched again. */
export const runTemplateSchema = z.object({
  name: z.string(),
  request: jsonObjectSchema,
  updatedBy: actorSchema,
  updatedAt: timeSchema,
});
export type RunTemplate = z.infer<typeof runTemplateSchema>;
