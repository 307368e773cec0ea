import { useSearchParams } from "next/navigation";
import { reportScopeSchema } from "@/server/contract/reports";
import { type RunFilter, runFilterSchema } from "@/server/contract/run-filter";
import { setUrlState } from "../data/url-state";

export type UrlFilter = Partial<RunFilter> & { cursor?: string };
export type FilterName = keyof RunFilter;

export const FILTER_NAMES = runFilterSchema.keyof().options;

/** Unchecked: the server says what is wrong with a value, where dropping it would show runs that were not asked for. */
export function useRunFilter(): UrlFilter {
  const params = useSearchParams();
  return Object.fromEntries([...FILTER_NAMES, "cursor"].map((name) => [name, params.get(name) || undefined]));
}

/** The zone goes into the URL with the first day, so that a link means the same to everyone, and out with the last. */
export function changeFilter(changes: Partial<Record<FilterName, string | null>>): void {
  const before = Object.fromEntries(new URLSearchParams(window.location.search));
  const { from, to } = { ...before, ...changes };
  const ownZone = before.from || before.to ? null : Intl.DateTimeFormat().resolvedOptions().timeZone;
  setUrlState({ ...changes, timeZone: from || to ? (before.timeZone ?? ownZone) : null, cursor: null });
}

/** A report takes the filters that say whose work and when, but not those that say how it went. */
export function reportHref(filter: UrlFilter): string {
  const scope = Object.entries(filter).filter(([name, value]) => value && name in reportScopeSchema.shape);
  const undated = filter.from || filter.to ? [] : [["period", "all"]];
  return `/reports?${new URLSearchParams([...undated, ...scope])}`;
}
