import { type ReactNode, useMemo } from "react";
import type { RunEvent } from "@/server/contract/events";
import type { Reason } from "@/server/contract/outcomes";
import type { Delegation } from "@/server/contract/runs";
import type { MonitorLimits } from "@/server/contract/supervision";
import { formatNumber, formatScore, formatSeconds } from "../ui/format";
import { Gauge } from "../ui/gauge";
import { LongText } from "../ui/long-text";
import { REASON_WORDS } from "../ui/reasons";
import { useNow } from "../ui/time";
import { foldMonitors, readingsAt } from "./fold-monitors";

const TICK_MS = 200;

type LaterLimit = "maxSecondsWithoutProgress" | "maxTokensWithoutProgress" | "askAfter" | "observe";

/** An event of an earlier release lacks the limits that came later. */
type RecordedLimits = Omit<MonitorLimits, LaterLimit> & Partial<Pick<MonitorLimits, LaterLimit>>;

type MonitorPanelProps = { events: RunEvent[]; limits: RecordedLimits; delegation: Delegation };

export function MonitorPanel({ events, limits, delegation }: MonitorPanelProps): ReactNode {
  const monitors = useMemo(() => foldMonitors(events), [events]);
  const now = useNow(monitors.workingSince === null ? null : TICK_MS);
  const readings = readingsAt(monitors, now);
  const { seconds, idleSeconds, tokens, repeats, drift, quality, remarks } = readings;
  const { askAfter, observe = [], maxSecondsWithoutProgress, maxTokensWithoutProgress } = limits;
  const noteOn = (reason: Reason): string | undefined =>
    observe.some((it) => it === reason) ? "Only observed" : undefined;

  function sizeLimit(
    unit: "seconds" | "tokens",
    stated: number | null,
    reason: Reason,
  ): { limit: number | null; note?: string } {
    if (stated !== null) return { limit: stated, note: noteOn(reason) };
    const allowance = askAfter?.[unit];
    if (!allowance) return { limit: null };
    return { limit: allowance * (1 + delegation.extensions), note: "Pauses and asks at the limit" };
  }

  return (
    <section aria-label="Monitors" className="flex flex-col gap-3 rounded-lg border p-3">
      <div className="flex items-baseline justify-between gap-2">
        <h3 className="font-medium">Monitors</h3>
        <span className="truncate text-faint text-xs">Thresholds: {limits.name}</span>
      </div>
      <div className="grid grid-cols-2 items-start gap-x-5 gap-y-3 max-sm:[&_figure>div:first-child]:flex-col sm:grid-cols-3 xl:grid-cols-1">
        <Gauge
          label="Working time"
          value={seconds}
          format={formatSeconds}
          {...sizeLimit("seconds", limits.maxSeconds, "timeout")}
        />
        <Gauge
          label="Tokens"
          value={tokens}
          format={formatNumber}
          {...sizeLimit("tokens", limits.maxTokens, "budget_exceeded")}
        />
        {maxSecondsWithoutProgress !== undefined && (
          <Gauge
            label="Time without progress"
            value={readings.secondsWithoutProgress}
            limit={maxSecondsWithoutProgress}
            format={formatSeconds}
            note={noteOn("no_progress")}
          />
        )}
        {maxTokensWithoutProgress !== undefined && (
          <Gauge
            label="Tokens without progress"
            value={readings.tokensWithoutProgress}
            limit={maxTokensWithoutProgress}
            format={formatNumber}
            note={noteOn("no_progress")}
          />
        )}
        <Gauge
          label="Silence"
          value={idleSeconds}
          limit={limits.maxIdleSeconds}
          format={formatSeconds}
          note={noteOn("idle")}
        />
        <Gauge
          label="Repeated calls"
          value={repeats}
          limit={limits.maxRepeats}
          format={formatNumber}
          note={noteOn("loop")}
        />
        <Gauge
          label="Drift"
          value={drift ?? (tokens > 0 ? "Not judged" : "Unscored")}
          limit={limits.driftMax}
          format={formatScore}
          score="at most"
          note={noteOn("off_topic")}
        />
        <Gauge
          label="Quality"
          value={quality ?? (limits.judge ? "Unscored" : "Unscored: no judge")}
          limit={limits.qualityMin}
          format={formatScore}
          score="at least"
          note={noteOn("quality_below_threshold")}
        />
      </div>
      <div className="flex flex-col gap-1 border-t pt-2 text-muted text-xs leading-5">
        <p>
          Corrections used: {delegation.corrections} of {limits.maxCorrections}
        </p>
        {observe.length > 0 && (
          <p>Recorded, and not acted on: {observe.map((reason) => REASON_WORDS[reason].toLowerCase()).join(", ")}</p>
        )}
        {remarks.map((remark) => (
          <LongText key={remark} text={remark} chars={240} />
        ))}
      </div>
    </section>
  );
}
