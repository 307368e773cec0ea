import type { ReactNode } from "react";
import type { Usage } from "@/server/contract/outcomes";
import { formatDuration, formatNumber, formatPercent } from "../ui/format";
import { NoFigure } from "../ui/stat";

export const NONE_FINISHED = "Nothing has finished";

export function Rate({ of, why = NONE_FINISHED }: { of: number | null; why?: string }): ReactNode {
  return of === null ? <NoFigure why={why} /> : formatPercent(of);
}

export function Seconds({ of, why = NONE_FINISHED }: { of: number | undefined; why?: string }): ReactNode {
  return of === undefined ? <NoFigure why={why} /> : formatDuration(of * 1000);
}

export function tokensOf({ inputTokens, outputTokens, estimated }: Usage): string {
  return `${estimated ? "≈ " : ""}${formatNumber(inputTokens + outputTokens)}`;
}

/** Leaves out those that are 0. */
export function countsOf(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([words, count]) => (count > 0 ? `${formatNumber(count)} ${words}` : []))
    .join(", ");
}

export function tailOf({ p90, p99 }: { p90: number; p99: number }): string {
  return `p90 ${formatDuration(p90 * 1000)} · p99 ${formatDuration(p99 * 1000)}`;
}
