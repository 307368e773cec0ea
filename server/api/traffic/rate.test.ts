import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "@/server/contract/limits";
import { Rate } from "./rate";

function refusalOf(take: () => void) {
  try {
    take();
    return null;
  } catch (error) {
    return (error as { details: { retryAfterSeconds: number } }).details.retryAfterSeconds;
  }
}

test("no more gets through than the burst and the rate allow, and waiting as told is always enough", () => {
  const requests = fc.array(fc.record({ gap: fc.nat(800), count: fc.integer({ min: 1, max: 100 }) }), { size: "+1" });
  const property = fc.property(requests, (sent) => {
    const rate = new Rate(10, "each");
    let [now, passed] = [0, 0];
    for (const { gap, count } of sent) {
      now += gap;
      const seconds = refusalOf(() => rate.take("a", count, now));
      if (seconds !== null) {
        now += seconds * 1000;
        rate.take("a", count, now);
      }
      passed += count;
      expect(passed).toBeLessThanOrEqual(10 * (LIMITS.burstSeconds + now / 1000) + 1e-9);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("keys are apart, what is given back can be used again, and 0 is no limit", () => {
  const rate = new Rate(10, "each");
  rate.take("a", 100, 0);
  expect(refusalOf(() => rate.take("a", 25, 0))).toBe(3);
  expect(refusalOf(() => rate.take("b", 100, 0))).toBeNull();
  rate.giveBack("a");
  expect([1, 2].map(() => refusalOf(() => rate.take("a", 1, 0)))).toEqual([null, 1]);
  expect(refusalOf(() => new Rate(0, "each").take("a", 1e9))).toBeNull();
});
