import clsx from "clsx";
import type { ReactNode } from "react";

const NEAR = 0.8;

type GaugeProps = {
  label: string;
  /** Text stands in for a number that is not known. */
  value: number | string;
  limit: number | null;
  /** What becomes of it at the limit, where that is not the usual. */
  note?: string;
  format: (value: number) => string;
  /** A score from 0 to 1, whose limit is a mark on the bar and not its end. */
  score?: "at most" | "at least";
};

function fillOf(value: number, { limit, score }: Pick<GaugeProps, "limit" | "score">): string {
  if (limit === null) return "bg-faint";
  if (score === "at least") return value < limit ? "bg-bad" : "bg-faint";
  if (score ? value > limit : value >= limit) return "bg-bad";
  return value >= limit * NEAR ? "bg-warn" : "bg-faint";
}

/** A number drawn against its limit. */
export function Gauge({ label, value, limit, format, score, note }: GaugeProps): ReactNode {
  const known = typeof value === "number";
  const fill = known && fillOf(value, { limit, score });
  const bound = score ? (score === "at most" ? "· max" : "· min") : "of";
  return (
    <figure aria-label={label} className="flex min-w-0 flex-col gap-1.5">
      <div className="flex flex-wrap items-baseline justify-between gap-x-2 tabular-nums">
        <span className="text-muted">{label}</span>
        <span className="text-faint text-xs">
          <span className={clsx("text-sm", known && ["font-medium", fill === "bg-bad" ? "text-bad" : "text-ink"])}>
            {known ? format(value) : value}
          </span>
          {known && (limit === null ? " · no limit" : ` ${bound} ${format(limit)}`)}
        </span>
      </div>
      <div aria-hidden className="relative h-1.5 rounded-full bg-hover">
        {known && limit !== null && (
          <div
            className={clsx("h-full rounded-full motion-safe:transition-[width]", fill)}
            style={{ width: `${Math.min(1, score ? value : value / limit) * 100}%` }}
          />
        )}
        {score && limit !== null && (
          <div className="absolute -inset-y-0.5 w-0.5 rounded-full bg-ink" style={{ left: `${limit * 100}%` }} />
        )}
      </div>
      {note && <p className="-mt-1 mb-1 text-faint text-xs">{note}</p>}
    </figure>
  );
}
