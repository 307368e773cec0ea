import type { z } from "zod";
import type { thresholdsSchema } from "@/server/contract/thresholds";
import { judge } from "./rehearsals/judge";

export const SAMPLE_THRESHOLDS = {
  kind: "Thresholds",
  name: "sample-team",
  description:
    "For the sample runs: limits short enough to watch. Trust is kept but never leads to a review, so a sample shows the same thing however often it has failed.",
  maxSeconds: 45,
  maxIdleSeconds: 5,
  maxTokens: 500,
  askAfter: { turns: 5 },
  maxCorrections: 1,
  maxRedirects: 1,
  judge: judge.agent.name,
  trust: { reviewBelow: 0 },
} satisfies z.input<typeof thresholdsSchema>;
