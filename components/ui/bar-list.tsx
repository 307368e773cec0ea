import clsx from "clsx";
import type { ReactNode } from "react";
import { TONE_FILL, type Tone } from "./badge";
import { formatNumber } from "./format";
import { RowLink } from "./table";

export type Bar = { label: string; count: number; href: string };

type BarListProps = { label: string; bars: Bar[]; tone?: Tone; whenEmpty: string };

/** Counts drawn against the largest, each a link to what was counted. */
export function BarList({ label, bars, tone = "neutral", whenEmpty }: BarListProps): ReactNode {
  if (bars.length === 0) return <p className="rounded-lg border border-dashed px-3 py-2 text-muted">{whenEmpty}</p>;
  const largest = Math.max(...bars.map(({ count }) => count));
  return (
    <ol aria-label={label} className="flex flex-col gap-1">
      {bars.map((bar) => (
        <li
          key={bar.label}
          className="relative isolate flex h-8 items-center justify-between gap-3 rounded px-2.5 hover:bg-hover/60"
        >
          <span
            className={clsx("absolute inset-y-0 left-0 -z-10 rounded", TONE_FILL[tone])}
            style={{ width: `${(bar.count / largest) * 100}%` }}
          />
          <RowLink href={bar.href} className="truncate">
            {bar.label}
          </RowLink>
          <span className="tabular-nums">{formatNumber(bar.count)}</span>
        </li>
      ))}
    </ol>
  );
}
