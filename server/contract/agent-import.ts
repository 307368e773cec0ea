import { z } from "zod";
import { a2aConnectorSchema } from "./a2a";
import { agentSchema } from "./agent";
import { jsonObjectSchema } from "./values";

/** Either `url`, with any of the connector's other settings, or `card`. */
export const agentImportSchema = a2aConnectorSchema
  .omit({ type: true })
  .partial()
  .extend({ card: jsonObjectSchema.optional() });
export type AgentImport = z.infer<typeof agentImportSchema>;

/** Nothing has been stored: apply `resource` to register it. */
export const agentDraftSchema = z.object({ resource: agentSchema, warnings: z.array(z.string()) });
export type AgentDraft = z.infer<typeof agentDraftSchema>;
