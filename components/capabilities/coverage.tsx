import { CircleCheck, CircleDashed, CircleX, History, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Holder } from "@/server/contract/capabilities";
import { Badge, type Tone } from "../ui/badge";
import { RelativeTime } from "../ui/time";

const PERCENT = new Intl.NumberFormat("en", { style: "percent" });

export type Covered = Pick<Holder, "declared" | "tests" | "measured">;

export function formatShare(share: number): string {
  return PERCENT.format(share);
}

/** `figure` is what a cell of the matrix has room for. */
export function coverageTerm({ tests, measured }: Covered): {
  word: string;
  figure: string;
  icon: LucideIcon;
  tone: Tone;
} {
  if (!measured)
    return { word: tests > 0 ? "Not run yet" : "No tests", figure: "", icon: CircleDashed, tone: "neutral" };
  if (measured.coverage === null) return { word: "Testing", figure: "", icon: LoaderCircle, tone: "info" };
  const figure = formatShare(measured.coverage);
  if (measured.stale) return { word: `${figure} measured, stale`, figure, icon: History, tone: "warn" };
  const word = `${figure} measured`;
  return measured.coverage === 1
    ? { word, figure, icon: CircleCheck, tone: "good" }
    : { word, figure, icon: CircleX, tone: "bad" };
}

export function Coverage(covered: Covered): ReactNode {
  const { declared, measured } = covered;
  const { word, icon, tone } = coverageTerm(covered);
  return (
    <span className="inline-flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs tabular-nums">
      {declared !== null && <span>{formatShare(declared)} declared</span>}
      <Badge tone={tone} icon={icon} title={measured?.stale ? "The agent has changed since." : undefined}>
        {word}
      </Badge>
      {measured?.measuredAt && (
        <span>
          on version {measured.agentVersion}, <RelativeTime at={measured.measuredAt} />
        </span>
      )}
    </span>
  );
}
