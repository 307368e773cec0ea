import { Timer } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "../ui/badge";
import { formatDuration, formatExactTime } from "../ui/format";
import { useNow } from "../ui/time";

const URGENT_MS = 5 * 60_000;

export function Countdown({ to }: { to: string }): ReactNode {
  const seconds = Math.max(0, Math.ceil((Date.parse(to) - useNow(1000)) / 1000));
  return (
    <time dateTime={to} title={formatExactTime(to)} className="whitespace-nowrap tabular-nums">
      {seconds < 60 ? `${seconds}s` : formatDuration(seconds * 1000)}
    </time>
  );
}

export function Deadline({ at }: { at: string }): ReactNode {
  const urgent = Date.parse(at) - useNow(5000) < URGENT_MS;
  return (
    <Badge tone={urgent ? "bad" : "neutral"} icon={Timer}>
      Denied in <Countdown to={at} />
    </Badge>
  );
}
