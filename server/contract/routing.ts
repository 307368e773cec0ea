import { z } from "zod";
import { complexitySchema } from "./agent";

/** What a task calls for, and how that was found out. */
const needSchema = z.object({
  capability: z.string().nullable(),
  domain: z.string().nullable(),
  complexity: complexitySchema.nullable(),
  source: z.enum(["named", "model", "text"]),
});
export type Need = z.infer<typeof needSchema>;

const candidateSchema = z.object({
  agent: z.string(),
  scripted: z.boolean(),
  holder: z.boolean(),
  fit: z.number(),
  /** Null when trust is switched off. */
  trust: z.number().nullable(),
  samples: z.number(),
  /** The value drawn for it this time, in proportion to how little is known. Null when nothing was drawn. */
  draw: z.number().nullable(),
  load: z.number(),
  maxConcurrent: z.number(),
});
export type Candidate = z.infer<typeof candidateSchema>;

/** Why an agent got a task, in words and in numbers. */
const routingSchema = z.object({
  need: needSchema,
  reason: z.string(),
  warning: z.string().nullable(),
  runnerUp: z.object({ agent: z.string(), reason: z.string() }).nullable(),
  /** The best few, the winner first. */
  candidates: z.array(candidateSchema),
});
export type Routing = z.infer<typeof routingSchema>;
