import type { Range, Tally, Trends } from "@/server/contract/dashboard";

export const RANGE_WORDS: Record<Range, string> = {
  "1h": "last hour",
  "24h": "last 24 hours",
  "7d": "last 7 days",
  "30d": "last 30 days",
  "90d": "last 90 days",
};

const TIME = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const DAY = { month: "short", day: "numeric" } as const;

export function tickOf(at: string, unit: Trends["unit"]): string {
  return new Date(at).toLocaleString("en", unit === "day" ? DAY : TIME);
}

export function nameOf({ from }: Tally, unit: Trends["unit"]): string {
  return new Date(from).toLocaleString("en", { weekday: "short", ...(unit === "day" ? DAY : TIME) });
}

/** The run list, cut to exactly what was counted. */
export function runsHref({ from, to }: Tally, filter: Record<string, string> = {}): string {
  return `/runs?${new URLSearchParams({ ...filter, from, to })}`;
}
