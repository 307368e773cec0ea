import clsx from "clsx";
import type { ReactNode } from "react";
import { formatNumber } from "./format";
import { Link } from "./link";

const FILLS = { bad: "bg-bad/75", neutral: "bg-faint/70" };

export type Bar = { label: string; count: number; href: string };

type BarListProps = { label: string; bars: Bar[]; tone: keyof typeof FILLS };

/** Counts drawn against the largest, each a link to what was counted. */
export function BarList({ label, bars, tone }: BarListProps): ReactNode {
  const largest = Math.max(...bars.map(({ count }) => count));
  return (
    <ol aria-label={label} className="px-2">
      {bars.map((bar) => (
        <li key={bar.label}>
          <Link
            href={bar.href}
            className="flex h-8 items-center gap-3 rounded-md px-2 tabular-nums -outline-offset-2 hover:bg-hover/60"
          >
            <span className="w-36 shrink-0 truncate">{bar.label}</span>
            <span className="flex-1">
              <span
                className={clsx("block h-2 min-w-0.5 rounded-xs", FILLS[tone])}
                style={{ width: `${(bar.count / largest) * 100}%` }}
              />
            </span>
            <span className="text-right font-medium" style={{ width: `${formatNumber(largest).length + 0.5}ch` }}>
              {formatNumber(bar.count)}
            </span>
          </Link>
        </li>
      ))}
    </ol>
  );
}
