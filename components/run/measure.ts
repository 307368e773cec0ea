import type { Reason } from "@/server/contract/outcomes";
import type { Intervention } from "@/server/contract/supervision";
import { formatNumber, formatScore, formatSeconds } from "../ui/format";

/** A budget is in tokens or in dollars, and its message says which. */
export function formatMeasure(reason: Reason, value: number): string {
  if (reason === "timeout" || reason === "idle") return formatSeconds(value);
  if (reason === "off_topic" || reason === "quality_below_threshold") return formatScore(value);
  return formatNumber(Number.isInteger(value) ? value : Number(value.toPrecision(4)));
}

export function observedAgainstThreshold({ reason, observed, threshold }: Intervention): string | null {
  if (observed === null || threshold === null) return null;
  const bound = reason === "quality_below_threshold" ? "minimum" : "limit";
  return `${formatMeasure(reason, observed)}, ${bound} ${formatMeasure(reason, threshold)}`;
}
