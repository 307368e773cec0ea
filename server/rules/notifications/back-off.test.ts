import { expect, test } from "vitest";
import { retryDelayMs } from "./back-off";

test("retries begin within seconds, never speed up, and end after about a day", () => {
  const waits = Array.from({ length: 100 }, (_, index) => retryDelayMs(index + 1)).filter((wait) => wait !== null);
  expect(waits.slice(0, 3)).toEqual([1000, 2000, 5000]);
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect(Math.round(waits.reduce((sum, wait) => sum + wait) / 3_600_000)).toBe(24);
});

test("a receiver can lengthen a wait, but neither shorten it nor keep a delivery alive", () => {
  expect([retryDelayMs(1, 90_000), retryDelayMs(5, 10), retryDelayMs(16, 1000)]).toEqual([90_000, 60_000, null]);
});
