import type { TrustSettings } from "@/server/contract/thresholds";
import { DAY_MS } from "@/server/contract/time";

/** Without this, one fresh success would keep an agent that fails five times in six clear of review. */
const RECENCY_LEFT_BY_A_FAILURE = 0.8;

/** One agent's history in one capability. All but `samples` and `at` fade with time, and are given as of `at`. */
export type TrustRecord = {
  samples: number;
  at: number;
  successes: number;
  failures: number;
  /** The outcomes whose quality was scored, and the sum of those scores. */
  scored: number;
  qualitySum: number;
  /** 1 straight after a success. */
  recency: number;
};

const NO_HISTORY: TrustRecord = { samples: 0, at: 0, successes: 0, failures: 0, scored: 0, qualitySum: 0, recency: 0 };

/** A clock that has stepped back fades nothing. */
function weightAfter(ms: number, { halfLifeDays }: TrustSettings): number {
  return 0.5 ** (Math.max(0, ms) / (halfLifeDays * DAY_MS));
}

export function faded(record: TrustRecord | undefined, settings: TrustSettings, now: number): TrustRecord {
  const { samples, at, successes, failures, scored, qualitySum, recency } = record ?? NO_HISTORY;
  const left = weightAfter(now - at, settings);
  return {
    samples,
    at: Math.max(at, now),
    successes: successes * left,
    failures: failures * left,
    scored: scored * left,
    qualitySum: qualitySum * left,
    recency: recency * left,
  };
}

export function withOutcome(
  record: TrustRecord | undefined,
  { succeeded, quality }: { succeeded: boolean; quality: number | null },
  settings: TrustSettings,
  now: number,
): TrustRecord {
  const past = faded(record, settings, now);
  return {
    samples: past.samples + 1,
    at: past.at,
    successes: past.successes + (succeeded ? 1 : 0),
    failures: past.failures + (succeeded ? 0 : 1),
    scored: past.scored + (quality === null ? 0 : 1),
    qualitySum: past.qualitySum + (quality ?? 0),
    recency: succeeded ? 1 : past.recency * RECENCY_LEFT_BY_A_FAILURE,
  };
}

export type PastOutcome = { succeeded: boolean; quality: number | null; at: number };

/** The record as if `outcome` had never been counted. `others` are the latest of the rest, newest first. */
export function withoutOutcome(
  record: TrustRecord | undefined,
  { succeeded, quality, at }: PastOutcome,
  others: PastOutcome[],
  settings: TrustSettings,
  now: number,
): TrustRecord {
  const past = faded(record, settings, now);
  if (past.samples <= 1) return { ...NO_HISTORY, at: past.at };
  const less = (sum: number, amount: number): number => Math.max(0, sum - amount * weightAfter(now - at, settings));
  const failuresSince = others.findIndex((other) => other.succeeded);
  const success = others[failuresSince];
  return {
    samples: past.samples - 1,
    at: past.at,
    successes: less(past.successes, succeeded ? 1 : 0),
    failures: less(past.failures, succeeded ? 0 : 1),
    scored: less(past.scored, quality === null ? 0 : 1),
    qualitySum: less(past.qualitySum, quality ?? 0),
    recency: success ? weightAfter(now - success.at, settings) * RECENCY_LEFT_BY_A_FAILURE ** failuresSince : 0,
  };
}

/** A mean that starts from two imagined outcomes, one good and one bad. */
function withPrior(sum: number, count: number): number {
  return (sum + 1) / (count + 2);
}

export function trustScore(record: TrustRecord | undefined, settings: TrustSettings, now: number): number {
  const { successes, failures, scored, qualitySum, recency } = faded(record, settings, now);
  const outcomes = successes + failures;
  if (outcomes === 0) return 0.5;
  const { weights } = settings;
  const qualityWeight = scored > 0 ? weights.quality : 0;
  const sum =
    weights.success * withPrior(successes, outcomes) +
    qualityWeight * withPrior(qualitySum, scored) +
    weights.recency * withPrior(recency * outcomes, outcomes);
  return sum / (weights.success + qualityWeight + weights.recency);
}

export function needsReview(record: TrustRecord | undefined, settings: TrustSettings, now: number): boolean {
  if (!settings.enabled || (record?.samples ?? 0) < settings.minSamples) return false;
  return trustScore(record, settings, now) < settings.reviewBelow;
}
