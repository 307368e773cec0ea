import { type Series, SHOWN_FROM_ZERO, seriesOf } from "@/server/rules/telemetry/counts";
import { onNotice } from "@/server/store/notices";

type Count = { series: Series; value: number };

// Plain numbers, so that a server which nobody scrapes never loads the metrics library.
const counts = new Map<string, Count>();

function add(series: Series | null, amount = 1): void {
  if (!series) return;
  const key = series.join();
  const count = counts.get(key);
  if (count) count.value += amount;
  else counts.set(key, { series, value: amount });
}

/** Counts what this replica commits, so the replicas' counts add up. Returns what stops it. */
export function startTally(): () => void {
  for (const series of SHOWN_FROM_ZERO) add(series, 0);
  return onNotice((notice) => {
    if (notice.type === "events") for (const event of notice.events ?? []) add(seriesOf(event));
    if (notice.type !== "spent") return;
    add(["tokens", "input"], notice.inputTokens);
    add(["tokens", "output"], notice.outputTokens);
    add(["cost_usd"], notice.usd);
  });
}

export function readTally(): Count[] {
  return [...counts.values()];
}
