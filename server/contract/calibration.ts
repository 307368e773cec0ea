import { z } from "zod";
import { thresholdsSchema } from "./thresholds";

/** The limits that are drafted, by their path in a set. */
export const CALIBRATED_LIMITS = [
  "maxSeconds",
  "maxTokens",
  "maxIdleSeconds",
  "maxSecondsWithoutProgress",
  "maxTokensWithoutProgress",
  "maxRepeats",
  "driftMax",
  "qualityMin",
  "askAfter.seconds",
  "askAfter.tokens",
  "askAfter.turns",
] as const;
export type CalibratedLimit = (typeof CALIBRATED_LIMITS)[number];

const spreadSchema = z.object({
  limit: z.enum(CALIBRATED_LIMITS),
  /** Null where the limit is not set. */
  current: z.number().nullable(),
  suggested: z.number().nullable(),
  /** The worst reading of each good run that has one, in rising order. */
  values: z.array(z.number()),
});
export type Spread = z.infer<typeof spreadSchema>;

export const calibrationSchema = z.object({
  resource: thresholdsSchema,
  evidence: z.object({
    /** How many good runs were read. */
    runs: z.number(),
    /** With fewer runs than this, limits are only ever loosened. */
    runsToTighten: z.number(),
    /** The set that the agent works under now. */
    basedOn: z.string(),
    limits: z.array(spreadSchema),
  }),
});
export type Calibration = z.infer<typeof calibrationSchema>;
