import { useSearchParams } from "next/navigation";
import { type ReportScope, reportScopeSchema } from "@/server/contract/reports";
import type { RunFilter } from "@/server/contract/run-filter";
import { serverNow } from "../data/server-clock";
import { daysOf, isPeriodName, type PeriodName } from "./periods";

export type Period = PeriodName | "custom";

/** Unchecked: the server says what is wrong with a value. A preset stays a name in the URL, so a bookmark moves with the days. */
export function useScope(): { scope: ReportScope; period: Period } {
  const params = useSearchParams();
  const given = reportScopeSchema
    .keyof()
    .options.flatMap((name) => (params.get(name) ? [[name, params.get(name)]] : []));
  const scope: ReportScope = {
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    ...Object.fromEntries(given),
  };
  const named = params.get("period");
  if (scope.from || scope.to || named === "custom") return { scope, period: "custom" };
  const period = isPeriodName(named) ? named : scope.runId ? "all" : "30d";
  return { scope: { ...scope, ...daysOf(period, new Date(serverNow())) }, period };
}

export function queryOf(fields: Record<string, string | undefined>): URLSearchParams {
  return new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** The runs behind a figure. */
export function runsHref({ runId, ...scope }: ReportScope, narrowed: Partial<RunFilter> = {}): string {
  if (runId) return `/runs/${runId}`;
  const filter = { ...scope, ...narrowed };
  return `/runs?${queryOf({ ...filter, timeZone: filter.from || filter.to ? filter.timeZone : undefined })}`;
}
