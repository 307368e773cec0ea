import { expect, test } from "vitest";
import { axisOf } from "./ranges";

// Paris goes from +01:00 to +02:00 on 29 March 2026.
const NOW = new Date("2026-03-29T10:20:30Z");

test.each([
  ["1h", "UTC", 60, "2026-03-29T09:21:00Z", "2026-03-29T10:21:00Z"],
  ["24h", "Europe/Paris", 24, "2026-03-28T11:00:00Z", "2026-03-29T11:00:00Z"],
  ["24h", "Asia/Kathmandu", 24, "2026-03-28T11:15:00Z", "2026-03-29T11:15:00Z"],
  ["7d", "Europe/Paris", 7, "2026-03-22T23:00:00Z", "2026-03-29T22:00:00Z"],
  ["90d", "Pacific/Kiritimati", 90, "2025-12-30T10:00:00Z", "2026-03-30T10:00:00Z"],
] as const)("%s in %s", (range, zone, length, from, to) => {
  const axis = axisOf(range, zone, NOW);
  expect([axis.starts.length, axis.starts[0], axis.to]).toEqual([length, new Date(from), new Date(to)]);
});
