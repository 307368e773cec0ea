import { CALIBRATED_LIMITS, type CalibratedLimit } from "@/server/contract/calibration";
import type { Reason } from "@/server/contract/outcomes";
import type { Thresholds } from "@/server/contract/thresholds";
import { askAfterOf, rounded } from "../monitors";
import type { Recorded, RecordedDelegation } from "./records";
import type { Difference } from "./tally";

export type Reading = keyof Omit<RecordedDelegation, "task" | keyof Recorded>;

type Measure = { reading: Reading; words: string; reason?: Reason; passes: (value: number, limit: number) => boolean };

const reaches = (value: number, limit: number): boolean => value >= limit;
const exceeds = (value: number, limit: number): boolean => value > limit;

/** What each limit is held against. */
export const MEASURES: Record<CalibratedLimit, Measure> = {
  maxSeconds: { reading: "seconds", words: "Seconds of work", reason: "timeout", passes: reaches },
  maxTokens: { reading: "tokens", words: "Tokens generated", reason: "budget_exceeded", passes: reaches },
  maxIdleSeconds: { reading: "idleSeconds", words: "Seconds of silence", reason: "idle", passes: reaches },
  maxSecondsWithoutProgress: {
    reading: "secondsWithoutProgress",
    words: "Seconds without progress",
    reason: "no_progress",
    passes: exceeds,
  },
  maxTokensWithoutProgress: {
    reading: "tokensWithoutProgress",
    words: "Tokens without progress",
    reason: "no_progress",
    passes: exceeds,
  },
  maxRepeats: { reading: "repeats", words: "Times the same call", reason: "loop", passes: reaches },
  driftMax: { reading: "drift", words: "Drift", reason: "off_topic", passes: exceeds },
  qualityMin: {
    reading: "quality",
    words: "Quality",
    reason: "quality_below_threshold",
    passes: (value, limit) => value < limit,
  },
  "askAfter.seconds": { reading: "seconds", words: "Seconds of work", passes: reaches },
  "askAfter.tokens": { reading: "tokens", words: "Tokens generated", passes: reaches },
  "askAfter.turns": { reading: "turns", words: "Turns", passes: exceeds },
};

export function limitIn(thresholds: Thresholds, limit: CalibratedLimit): number | null {
  const { seconds, tokens, turns } = askAfterOf(thresholds);
  return { ...thresholds, "askAfter.seconds": seconds, "askAfter.tokens": tokens, "askAfter.turns": turns }[limit];
}

/** Null for a limit that is not set, or is only observed. */
function enforcedIn(thresholds: Thresholds, limit: CalibratedLimit): number | null {
  return thresholds.observe.some((reason) => reason === MEASURES[limit].reason) ? null : limitIn(thresholds, limit);
}

export function delegationComparer(
  stored: Thresholds,
  draft: Thresholds,
): (record: RecordedDelegation) => Difference[] {
  const changes = CALIBRATED_LIMITS.map((effect) => ({
    effect,
    before: enforcedIn(stored, effect),
    after: enforcedIn(draft, effect),
  })).filter(({ before, after }) => before !== after);
  return (record) =>
    changes.flatMap(({ effect, before, after }): Difference[] => {
      const { reading, words, passes } = MEASURES[effect];
      const value = record[reading];
      if (value === null) return [];
      const [did, would] = [before, after].map((limit) => limit !== null && passes(value, limit));
      if (did === would) return [];
      const reason = `${words}: ${rounded(value)}, against a limit of ${would ? after : before}.`;
      return [{ subject: "delegation", effect, direction: would ? "more" : "fewer", summary: record.task, reason }];
    });
}
