import { type ReactNode, useMemo } from "react";
import type { RunEvent } from "@/server/contract/events";
import type { MonitorLimits } from "@/server/contract/supervision";
import { formatNumber, formatScore, formatSeconds } from "../ui/format";
import { Gauge } from "../ui/gauge";
import { LongText } from "../ui/long-text";
import { useNow } from "../ui/time";
import { foldMonitors, readingsAt } from "./fold-monitors";

const TICK_MS = 200;

type MonitorPanelProps = { events: RunEvent[]; limits: MonitorLimits; corrections: number };

export function MonitorPanel({ events, limits, corrections }: MonitorPanelProps): ReactNode {
  const monitors = useMemo(() => foldMonitors(events), [events]);
  const now = useNow(monitors.workingSince === null ? null : TICK_MS);
  const { seconds, idleSeconds, tokens, repeats, drift, quality, remarks } = readingsAt(monitors, now);
  return (
    <section aria-label="Monitors" className="flex flex-col gap-3 rounded-lg border p-3">
      <div className="flex items-baseline justify-between gap-2">
        <h3 className="font-medium">Monitors</h3>
        <span className="truncate text-faint text-xs">Thresholds: {limits.name}</span>
      </div>
      <div className="grid grid-cols-2 items-end gap-x-5 gap-y-3 max-sm:[&_figure>div:first-child]:flex-col sm:grid-cols-3 xl:grid-cols-1">
        <Gauge label="Working time" value={seconds} limit={limits.maxSeconds} format={formatSeconds} />
        <Gauge label="Idle time" value={idleSeconds} limit={limits.maxIdleSeconds} format={formatSeconds} />
        <Gauge label="Tokens" value={tokens} limit={limits.maxTokens} format={formatNumber} />
        <Gauge label="Repeated calls" value={repeats} limit={limits.maxRepeats} format={formatNumber} />
        <Gauge
          label="Drift"
          value={drift ?? (tokens > 0 ? "Too short to judge" : "Unscored")}
          limit={limits.driftMax}
          format={formatScore}
          score="at most"
        />
        <Gauge
          label="Quality"
          value={quality ?? (limits.judge ? "Unscored" : "Unscored: no judge")}
          limit={limits.qualityMin}
          format={formatScore}
          score="at least"
        />
      </div>
      <div className="flex flex-col gap-1 border-t pt-2 text-muted text-xs leading-5">
        <p>
          Corrections used: {corrections} of {limits.maxCorrections}
        </p>
        {remarks.map((remark) => (
          <LongText key={remark} text={remark} chars={240} />
        ))}
      </div>
    </section>
  );
}
