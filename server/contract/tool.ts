import { z } from "zod";
import { toolConnectorSchema } from "./connections";
import { jsonObjectSchema, nameSchema, textSchema } from "./values";

export const EFFECTS = ["read", "idempotent", "write"] as const;
export const effectSchema = z.enum(EFFECTS);
export type Effect = z.infer<typeof effectSchema>;

/** The built-in tool with which an agent hands work on. */
export const HAND_OFF = "delegate";
export const BLACKBOARD_READ = "blackboard_read";
export const BLACKBOARD_WRITE = "blackboard_write";
/** With it, a model reads the rest of a result that was shortened to fit its context. */
export const READ_RESULT = "watchbill_read_result";
export const BUILT_IN_TOOLS = [HAND_OFF, BLACKBOARD_READ, BLACKBOARD_WRITE, READ_RESULT];

export const toolSchema = z.strictObject({
  kind: z.literal("Tool"),
  name: nameSchema.refine((name) => !BUILT_IN_TOOLS.includes(name), "is the name of a built-in tool"),
  description: textSchema(4000).default(""),
  /** False keeps it from every agent, and has the gate refuse it. */
  enabled: z.boolean().default(true),
  connector: toolConnectorSchema,
  effect: effectSchema.default("write"),
  /** Asking it the same thing again and again is its purpose, not a loop. */
  polls: z.boolean().default(false),
  /** The same call again is ordinary work, as for a shell. The loop monitor still watches it. */
  repeatable: z.boolean().default(false),
  inputSchema: jsonObjectSchema.default({ type: "object" }),
});
export type Tool = z.infer<typeof toolSchema>;
