import { z } from "zod";
import { toolConnectorSchema } from "./connections";
import { jsonObjectSchema, nameSchema, textSchema } from "./values";

export const EFFECTS = ["read", "idempotent", "write"] as const;
export const effectSchema = z.enum(EFFECTS);
export type Effect = z.infer<typeof effectSchema>;

export const toolSchema = z.strictObject({
  kind: z.literal("Tool"),
  name: nameSchema,
  description: textSchema(4000).default(""),
  connector: toolConnectorSchema,
  effect: effectSchema.default("write"),
  inputSchema: jsonObjectSchema.default({ type: "object" }),
});
export type Tool = z.infer<typeof toolSchema>;
