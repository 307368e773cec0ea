import { Temporal } from "temporal-polyfill";
import type { Range, Trends } from "@/server/contract/dashboard";
import { bucketsOver } from "./period";

const MINUTE_MS = 60_000;
const DAYS = { "7d": 7, "30d": 30, "90d": 90 };

/** `to` is where the last bucket ends. */
export type Axis = { unit: Trends["unit"]; starts: Date[]; from: Date; to: Date };

/** Whole local minutes, hours or days, the last of which is the one under way. */
export function axisOf(range: Range, timeZone: string, now: Date): Axis {
  const local = Temporal.Instant.fromEpochMilliseconds(now.getTime()).toZonedDateTimeISO(timeZone);
  if (range === "1h") {
    const first = local.round({ smallestUnit: "minute", roundingMode: "floor" }).epochMilliseconds - 59 * MINUTE_MS;
    const starts = Array.from({ length: 60 }, (_, index) => new Date(first + index * MINUTE_MS));
    return { unit: "minute", starts, from: new Date(first), to: new Date(first + 60 * MINUTE_MS) };
  }
  const unit = range === "24h" ? "hour" : "day";
  const hour = local.round({ smallestUnit: "hour", roundingMode: "floor" });
  const [first, end] =
    range === "24h"
      ? [hour.subtract({ hours: 23 }), hour.add({ hours: 1 })]
      : [local.subtract({ days: DAYS[range] - 1 }).startOfDay(), local.add({ days: 1 }).startOfDay()];
  const [from, to] = [new Date(first.epochMilliseconds), new Date(end.epochMilliseconds)];
  return { unit, starts: bucketsOver(from, to, unit, timeZone).map(({ start }) => start), from, to };
}
