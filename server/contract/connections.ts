import { z } from "zod";
import { filledTextSchema, jsonObjectSchema, nameSchema } from "./values";

export const secretRefSchema = z.strictObject(
  { secret: nameSchema },
  { error: (issue) => (issue.code === "invalid_type" ? "must name a stored secret: { secret: NAME }" : undefined) },
);
export type SecretRef = z.infer<typeof secretRefSchema>;

export const httpUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address", abort: true })
  .max(2000)
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold credentials: use a secret");

/** They frame the request or identify the call. A fixed idempotency key would make every call look like a repeat. */
const RESERVED_HEADERS = ["content-length", "transfer-encoding", "accept-encoding", "upgrade", "idempotency-key"];
const RESERVED_OPTIONS = ["model", "messages", "tools", "stream", "n"];

function refuseKeys(reserved: string[]): (settings: object, context: z.RefinementCtx) => void {
  return (settings, context) => {
    for (const key of Object.keys(settings).filter((name) => reserved.includes(name.toLowerCase()))) {
      context.addIssue({ code: "custom", path: [key], message: "cannot be given: Watchbill sets it" });
    }
  };
}

const headersSchema = z
  .record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/, "is not a valid header name"),
    z.union([z.string().regex(/^[\x20-\x7e]{0,4000}$/, "must be one line of ASCII text"), secretRefSchema]),
  )
  .superRefine(refuseKeys(RESERVED_HEADERS));
export type HeaderSettings = z.infer<typeof headersSchema>;

export const openaiConnectorSchema = z.strictObject({
  type: z.literal("openai"),
  baseUrl: httpUrlSchema.default("https://api.openai.com/v1"),
  model: filledTextSchema(200),
  apiKey: secretRefSchema.optional(),
  headers: headersSchema.optional(),
  /** Extra request fields, such as `temperature`. */
  options: jsonObjectSchema.superRefine(refuseKeys(RESERVED_OPTIONS)).optional(),
});
export type OpenaiConnector = z.infer<typeof openaiConnectorSchema>;

export const agentConnectorSchema = z.discriminatedUnion("type", [openaiConnectorSchema]);
export type AgentConnector = z.infer<typeof agentConnectorSchema>;

export const httpConnectorSchema = z.strictObject({
  type: z.literal("http"),
  url: httpUrlSchema,
  headers: headersSchema.optional(),
  timeoutSeconds: z.number().positive().max(3600).default(30),
});
export type HttpConnector = z.infer<typeof httpConnectorSchema>;

export const toolConnectorSchema = z.discriminatedUnion("type", [httpConnectorSchema]);
export type ToolConnector = z.infer<typeof toolConnectorSchema>;

/** Each check that a connection test got to, in order. The first failure ends the list. */
export const connectionReportSchema = z.object({
  ok: z.boolean(),
  checks: z.array(z.object({ name: z.string(), status: z.enum(["passed", "warning", "failed"]), message: z.string() })),
  /** The models that the server lists, if it lists any. */
  models: z.array(z.string()),
});
export type ConnectionReport = z.infer<typeof connectionReportSchema>;
