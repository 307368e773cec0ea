import type { CalibratedLimit, Spread } from "@/server/contract/calibration";

export const BINS = 48;

/** Leaves room for a mark at the largest value. */
const LARGEST_AT = 0.97;

export function isScore(limit: CalibratedLimit): boolean {
  return limit === "driftMax" || limit === "qualityMin";
}

type Histogram = {
  /** Where a value falls, from 0 to 1. */
  place: (value: number) => number;
  /** The bins that hold a run. `height` is a share of the fullest. */
  bars: { bin: number; height: number }[];
};

/** A limit is often a thousand times the readings, so all but scores are placed by their logarithm. */
export function histogramOf({ limit, current, suggested, values }: Spread): Histogram {
  const largest = Math.max(1, current ?? 0, suggested ?? 0, values.at(-1) ?? 0);
  const place = (value: number): number =>
    LARGEST_AT * (isScore(limit) ? value : Math.log1p(value) / Math.log1p(largest));
  const counts = new Map<number, number>();
  for (const value of values) {
    const bin = Math.floor(place(value) * BINS);
    counts.set(bin, (counts.get(bin) ?? 0) + 1);
  }
  const fullest = Math.max(...counts.values());
  return { place, bars: [...counts].map(([bin, count]) => ({ bin, height: count / fullest })) };
}
