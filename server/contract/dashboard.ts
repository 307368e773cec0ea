import { z } from "zod";
import { escalationSchema } from "./escalations";
import { reasonSchema } from "./outcomes";
import { periodRequestSchema } from "./reports";
import { timeSchema } from "./values";

export const RANGES = ["1h", "24h", "7d", "30d", "90d"] as const;
export type Range = (typeof RANGES)[number];

export const trendsRequestSchema = z.strictObject({
  range: z.enum(RANGES).default("24h"),
  timeZone: periodRequestSchema.shape.timeZone,
});
export type TrendsRequest = z.infer<typeof trendsRequestSchema>;

const count = z.number();

/** The runs that were started from `from` up to `to`, which is left out, as they stand now. */
const tallySchema = z.object({
  from: timeSchema,
  to: timeSchema,
  runs: count,
  succeeded: count,
  failed: count,
  cancelled: count,
  unfinished: count,
  tokens: count,
  usd: z.number(),
  estimated: z.boolean(),
  unpriced: z.boolean(),
});
export type Tally = z.infer<typeof tallySchema>;

const runsByReasonSchema = z.object({ reason: reasonSchema, runs: count });
export type RunsByReason = z.infer<typeof runsByReasonSchema>;

const moverSchema = z.object({
  agent: z.string(),
  scripted: z.boolean(),
  capability: z.string(),
  before: z.number(),
  after: z.number(),
});
export type Mover = z.infer<typeof moverSchema>;

export const trendsSchema = z.object({
  unit: z.enum(["minute", "hour", "day"]),
  total: tallySchema,
  buckets: z.array(tallySchema),
  failures: z.array(runsByReasonSchema),
  /** A run counts once under each reason for which the supervisor stepped in. */
  interventions: z.array(runsByReasonSchema),
  trustMovers: z.array(moverSchema),
});
export type Trends = z.infer<typeof trendsSchema>;

const loadSchema = z.object({
  agent: z.string(),
  scripted: z.boolean(),
  working: count,
  queued: count,
  waiting: count,
  /** Null for an agent that runs elsewhere, or has been deleted. */
  maxConcurrent: count.nullable(),
});
export type Load = z.infer<typeof loadSchema>;

/** A model's server, or an A2A agent, that is not answering. */
const outageSchema = z.object({
  provider: z.string(),
  model: z.string().nullable(),
  cause: z.string(),
  since: timeSchema,
  /** When it is next tried. */
  retryAt: timeSchema,
  /** Delegations. */
  waiting: count,
});
export type ProviderOutage = z.infer<typeof outageSchema>;

const healthSchema = z.object({
  database: z.boolean(),
  engine: z.boolean(),
  replicas: count,
  oldestQueuedAt: timeSchema.nullable(),
  /** `failed` counts those of the last day. */
  deliveries: z.object({ retrying: count, failed: count }),
  holds: count,
  outages: z.array(outageSchema),
});
export type Health = z.infer<typeof healthSchema>;

export const presentSchema = z.object({
  inbox: z.object({
    open: count,
    oldestAt: timeSchema.nullable(),
    /** The open items that the caller may approve or answer. */
    mine: count,
    /** The oldest few of those, or of all when none is the caller's. */
    items: z.array(escalationSchema),
  }),
  runs: z.object({ running: count, queued: count, waiting: count, paused: count }),
  /** Agents with work in hand, the longest queue first. */
  load: z.array(loadSchema),
  health: healthSchema,
});
export type Present = z.infer<typeof presentSchema>;

const done = z.boolean();

/** The sample team's agents, tools and policy are not one's own, and do not count. */
export const checklistSchema = z.object({
  run: done,
  decision: done,
  agent: done,
  tool: done,
  policy: done,
  notifier: done,
  teammate: done,
});
export type Checklist = z.infer<typeof checklistSchema>;
