import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { needsReview, type TrustRecord, trustScore, withOutcome, withoutOutcome } from "./trust";

const { trust } = DEFAULT_THRESHOLDS;
const HALF_LIFE = 14 * 24 * 3600 * 1000;

function after(outcomes: string, quality: number | null = null) {
  let record: TrustRecord | undefined;
  for (const outcome of outcomes) record = withOutcome(record, { succeeded: outcome === "+", quality }, trust, 0);
  return record;
}

test("no history is exactly 0.5", () => {
  expect(trustScore(undefined, trust, 0)).toBe(0.5);
});

test("review starts at the fifth straight failure, unless trust is off", () => {
  expect(needsReview(after("----"), trust, 0)).toBe(false);
  expect(needsReview(after("-----"), trust, 0)).toBe(true);
  expect(needsReview(after("-----", 1), trust, 0)).toBe(true);
  expect(needsReview(after("+-----"), trust, 0)).toBe(true);
  expect(needsReview(after("-----"), { ...trust, enabled: false }, 0)).toBe(false);
});

test("quality has its weight only when it was scored", () => {
  expect(trustScore(after("++"), trust, 0)).toBeCloseTo(0.75);
  expect(trustScore(after("++", 0), trust, 0)).toBeCloseTo(0.7 * 0.75 + 0.3 * 0.25);
});

test("evidence fades back to the prior, and the sample count does not", () => {
  const later = withOutcome(after("++++"), { succeeded: false, quality: null }, trust, HALF_LIFE);
  expect(later).toMatchObject({ samples: 5, successes: 2, failures: 1 });
  expect(trustScore(later, trust, 20 * HALF_LIFE)).toBeCloseTo(0.5);
});

test("taking an outcome back leaves the record that the others would have made", () => {
  const { trust } = DEFAULT_THRESHOLDS;
  const history = fc.array(fc.record({ succeeded: fc.boolean(), quality: fc.option(fc.constantFrom(0, 0.4, 1)) }), {
    minLength: 1,
  });
  const property = fc.property(history, fc.nat(), (verdicts, pick) => {
    const outcomes = verdicts.map((verdict, day) => ({ ...verdict, at: day * 86_400_000 }));
    const now = outcomes.length * 86_400_000;
    const recordOf = (list) =>
      list.reduce((record, outcome) => withOutcome(record, outcome, trust, outcome.at), undefined);
    const taken = outcomes[pick % outcomes.length];
    const others = outcomes.filter((outcome) => outcome !== taken);
    const record = withoutOutcome(recordOf(outcomes), taken, others.toReversed(), trust, now);
    expect(record.samples).toBe(others.length);
    expect(trustScore(record, trust, now)).toBeCloseTo(trustScore(recordOf(others), trust, now), 9);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
