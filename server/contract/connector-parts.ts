import { z } from "zod";
import { lengthBesideSecrets } from "./secret-placeholders";
import { isStorable, nameSchema, UNSTORABLE } from "./values";

/** Builds, test suites and reports take minutes, and a write that is given up too soon needs a person. */
export const TOOL_TIMEOUT_SECONDS = 300;

export const secretRefSchema = z.strictObject(
  { secret: nameSchema },
  { error: (issue) => (issue.code === "invalid_type" ? "must name a stored secret: { secret: NAME }" : undefined) },
);
export type SecretRef = z.infer<typeof secretRefSchema>;

export const httpUrlSchema = z
  .url({ protocol: /^https?$/, error: "must be an http or https address", abort: true })
  .refine((url) => lengthBesideSecrets(url) <= 2000, "must be at most 2000 characters")
  .refine(isStorable, UNSTORABLE)
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold credentials: use a secret");

/** They frame the request or identify the call. A fixed idempotency key would make every call look like a repeat. */
const RESERVED_HEADERS = ["content-length", "transfer-encoding", "accept-encoding", "upgrade", "idempotency-key"];

export function refuseKeys(reserved: string[]): (settings: object, context: z.RefinementCtx) => void {
  return (settings, context) => {
    for (const key of Object.keys(settings).filter((name) => reserved.includes(name.toLowerCase()))) {
      context.addIssue({ code: "custom", path: [key], message: "cannot be given: Watchbill sets it" });
    }
  };
}

export const headersSchema = z
  .record(
    z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/, "is not a valid header name"),
    z.union([z.string().regex(/^[\x20-\x7e]{0,4000}$/, "must be one line of ASCII text"), secretRefSchema]),
  )
  .superRefine(refuseKeys(RESERVED_HEADERS));
export type HeaderSettings = z.infer<typeof headersSchema>;
