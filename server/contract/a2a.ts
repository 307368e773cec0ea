import { z } from "zod";
import { headersSchema, httpUrlSchema, secretRefSchema } from "./connector-parts";

const a2aVersionSchema = z.enum(["1.0", "0.3"], { error: 'must be "1.0" or "0.3", in quotes' });
export type A2aVersion = z.infer<typeof a2aVersionSchema>;

export const a2aConnectorSchema = z.strictObject({
  type: z.literal("a2a"),
  /** The agent's address, or its card's. */
  url: httpUrlSchema,
  /** Where tasks go, whatever the card says. */
  endpoint: httpUrlSchema.optional(),
  protocolVersion: a2aVersionSchema.optional(),
  /** Sent as a bearer token. */
  apiKey: secretRefSchema.optional(),
  headers: headersSchema.optional(),
});
export type A2aConnector = z.infer<typeof a2aConnectorSchema>;
