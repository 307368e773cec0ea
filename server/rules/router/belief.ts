import type { TrustSettings } from "@/server/contract/thresholds";
import { faded, type TrustRecord } from "../trust";

/** However long an agent's record in other capabilities, it weighs no more than this many outcomes in this one. */
const MOST_BORROWED = 30;
/** A draw as wide as the uncertainty itself keeps paying for agents that are already known to be worse. */
const EXPLORATION = 0.75;

/** How well an agent is expected to do, and the standard deviation of that estimate. */
export type Belief = { mean: number; spread: number };

type Evidence = { good: number; count: number };

function evidenceIn(record: TrustRecord, settings: TrustSettings, now: number): Evidence {
  const { successes, failures, scored, qualitySum } = faded(record, settings, now);
  const count = successes + failures;
  const { success, quality, recency } = settings.weights;
  // The recency term swings with the last outcome and would lock on to a lucky streak. Fading already favours the recent.
  const qualityShare = scored > 0 ? quality / (success + quality + recency) : 0;
  const qualities = scored > 0 ? (qualitySum / scored) * count : 0;
  return { good: (1 - qualityShare) * successes + qualityShare * qualities, count };
}

export function believe(
  records: ReadonlyMap<string, TrustRecord>,
  capability: string,
  settings: TrustSettings,
  now: number,
): Belief {
  const here = { good: 0, count: 0 };
  const elsewhere = { good: 0, count: 0 };
  for (const [name, record] of records) {
    const { good, count } = evidenceIn(record, settings, now);
    const total = name === capability ? here : elsewhere;
    total.good += good;
    total.count += count;
  }
  const borrowed = MOST_BORROWED / (MOST_BORROWED + elsewhere.count);
  const count = here.count + borrowed * elsewhere.count + 2;
  const mean = (here.good + borrowed * elsewhere.good + 1) / count;
  return { mean, spread: Math.sqrt((mean * (1 - mean)) / (count + 1)) };
}

/** Equal histories differ a little, because their outcomes did not fall in the same millisecond. */
export function alike(a: Belief, b: Belief): boolean {
  return Math.abs(a.mean - b.mean) < 0.002 && Math.abs(a.spread - b.spread) < 0.002;
}

/** Normal in log-odds, which keeps it between 0 and 1. */
export function drawFrom({ mean, spread }: Belief, random: () => number): number {
  const normal = Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const logOdds = Math.log(mean / (1 - mean)) + (EXPLORATION * normal * spread) / (mean * (1 - mean));
  return 1 / (1 + Math.exp(-logOdds));
}
