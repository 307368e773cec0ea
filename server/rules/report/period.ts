import { Temporal } from "temporal-polyfill";
import { badInput } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import type { PeriodRequest } from "@/server/contract/reports";

// Zones are worked out here and not in Postgres, which may lack a name that the browser uses, and reads "+02:00" backwards.

/** `to` is left out. Null is unbounded. */
export type Period = { from: Date | null; to: Date | null };

/** A day or an hour. Its name is in local time. */
export type Bucket = { name: string; start: Date };

/** `Intl` also takes abbreviations such as IST, which stand for several zones. */
function checkZone(timeZone: string): void {
  try {
    Temporal.Now.zonedDateTimeISO(timeZone);
  } catch {
    throw badInput({ path: "timeZone", message: "must be a time zone's full name, such as Europe/Paris" });
  }
}

function instantOf(text: string | undefined, timeZone: string, daysOn: number): Date | null {
  if (text === undefined) return null;
  if (text.includes("T")) return new Date(text);
  checkZone(timeZone);
  return new Date(Temporal.PlainDate.from(text).add({ days: daysOn }).toZonedDateTime(timeZone).epochMilliseconds);
}

export function periodOf({ from, to, timeZone }: PeriodRequest): Period {
  const period = { from: instantOf(from, timeZone, 0), to: instantOf(to, timeZone, 1) };
  if (period.from && period.to && period.from > period.to) throw badInput({ path: "to", message: "is before `from`" });
  return period;
}

/** The local days or hours that cover `from` up to `to`. A day may be 23 or 25 hours long. */
export function bucketsOver(from: Date, to: Date, unit: "day" | "hour", timeZone: string): Bucket[] {
  checkZone(timeZone);
  const first = Temporal.Instant.fromEpochMilliseconds(from.getTime()).toZonedDateTimeISO(timeZone);
  const buckets: Bucket[] = [];
  let start = unit === "day" ? first.startOfDay() : first.round({ smallestUnit: "hour", roundingMode: "floor" });
  while (start.epochMilliseconds < to.getTime()) {
    if (buckets.length === LIMITS.reportBuckets)
      throw badInput({ path: "from", message: `must be at most ${LIMITS.reportBuckets} ${unit}s before \`to\`` });
    const name = start.toPlainDateTime().toString();
    buckets.push({ name: name.slice(0, unit === "day" ? 10 : 16), start: new Date(start.epochMilliseconds) });
    start = unit === "day" ? start.add({ days: 1 }).startOfDay() : start.add({ hours: 1 });
  }
  return buckets;
}
