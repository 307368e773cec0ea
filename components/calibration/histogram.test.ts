import { expect, test } from "vitest";
import { histogramOf } from "./histogram";

test("small readings stay apart beside a far larger limit", () => {
  const { bars, place } = histogramOf({
    limit: "askAfter.tokens",
    current: 150_000,
    suggested: 10_000,
    values: [5, 5, 90],
  });
  expect(bars.map(({ height }) => height)).toEqual([1, 0.5]);
  expect(place(90)).toBeLessThan(place(10_000));
  expect(place(150_000)).toBeLessThan(1);
});

test("scores are placed evenly, and no readings draw no bars", () => {
  const { bars, place } = histogramOf({ limit: "driftMax", current: 0.5, suggested: 0.5, values: [] });
  expect(bars).toEqual([]);
  expect(place(0.5)).toBe(place(1) / 2);
});
