import { z } from "zod";
import { httpUrlSchema, secretRefSchema } from "./connector-parts";
import { MONITOR_REASONS } from "./outcomes";
import { DAY_SECONDS } from "./time";
import { filledTextSchema, nameSchema, textSchema } from "./values";

const share = z.number().min(0).max(1);
const seconds = z.number().positive().max(DAY_SECONDS);
const tokens = z.number().int().min(1).max(10_000_000);

const askAfterSchema = z.strictObject({
  seconds: seconds.nullable().default(3600),
  tokens: tokens.nullable().default(150_000),
  turns: z.number().int().min(1).max(10_000).default(300),
});

const weightsSchema = z
  .strictObject({ success: share.default(0.5), quality: share.default(0.3), recency: share.default(0.2) })
  .refine(({ success, recency }) => success + recency > 0, "must give some weight to success or recency");

const trustSettingsSchema = z.strictObject({
  enabled: z.boolean().default(true),
  weights: weightsSchema.prefault({}),
  halfLifeDays: z.number().positive().max(3650).default(14),
  reviewBelow: share.default(0.4),
  minSamples: z.number().int().min(0).max(100_000).default(5),
});
export type TrustSettings = z.infer<typeof trustSettingsSchema>;

export const embeddingsSchema = z.strictObject({
  baseUrl: httpUrlSchema,
  model: filledTextSchema(200),
  apiKey: secretRefSchema.optional(),
});
export type EmbeddingsSettings = z.infer<typeof embeddingsSchema>;

export const thresholdsSchema = z.strictObject({
  kind: z.literal("Thresholds"),
  name: nameSchema,
  description: textSchema(2000).default(""),
  /** Working time of one delegation. Waiting does not count. */
  maxSeconds: seconds.nullable().default(null),
  /** A model that reasons may send nothing for minutes, and the providers' own clients wait for ten. */
  maxIdleSeconds: seconds.default(600),
  maxSecondsWithoutProgress: seconds.default(120),
  maxTokensWithoutProgress: tokens.default(4000),
  /** Work that goes on for this long waits for a person, with nothing lost. */
  askAfter: askAfterSchema.prefault({}),
  /** Recorded and shown, but not acted on. */
  observe: z.array(z.enum(MONITOR_REASONS)).max(MONITOR_REASONS.length).default([]),
  /** A session of an agent that runs elsewhere is closed after this long without a word. Read from `default` only. */
  sessionIdleSeconds: z
    .number()
    .positive()
    .max(30 * DAY_SECONDS)
    .default(3600),
  /** Generated in one delegation. */
  maxTokens: tokens.nullable().default(null),
  qualityMin: share.default(0.6),
  driftMax: share.default(0.5),
  maxRepeats: z.number().int().min(2).max(100).default(3),
  maxCorrections: z.number().int().min(0).max(20).default(3),
  maxRedirects: z.number().int().min(0).max(20).default(2),
  /** How many times in a row work may be handed on. */
  maxDepth: z.number().int().min(1).max(10).default(4),
  /** The agent that scores quality and confirms drift. Without one, quality is unscored. */
  judge: nameSchema.nullable().default(null),
  judgeEveryTokens: z.number().int().min(20).max(1_000_000).default(500),
  /** The agent that reviews an output before a person is asked. */
  reviewer: nameSchema.nullable().default(null),
  /** The agent that works out which capability a task needs. Without one, the manifests' text is matched. */
  classifier: nameSchema.nullable().default(null),
  embeddings: embeddingsSchema.nullable().default(null),
  trust: trustSettingsSchema.prefault({}),
});
export type Thresholds = z.infer<typeof thresholdsSchema>;

/** What applies until a resource of this name is stored. */
export const DEFAULT_THRESHOLDS: Thresholds = thresholdsSchema.parse({ kind: "Thresholds", name: "default" });
