import { Progress } from "radix-ui";
import type { ReactNode } from "react";
import type { Backtest } from "@/server/contract/backtest";
import { formatNumber, plural } from "../ui/format";
import { Notice } from "../ui/states";
import { FindingCard } from "./finding-card";

function Outcome({
  backtest: { status, done, total, findings },
  noun,
}: {
  backtest: Backtest;
  noun: string;
}): ReactNode {
  if (status === "failed") return <Notice tone="bad">The backtest stopped before it finished. Run it again.</Notice>;
  if (status === "running") {
    return (
      <div className="flex items-center gap-3">
        <Progress.Root
          aria-label="Backtest"
          value={done}
          max={total || 1}
          className="h-1.5 flex-1 overflow-hidden rounded-full bg-hover"
        >
          <Progress.Indicator
            className="h-full bg-info motion-safe:transition-[width]"
            style={{ width: `${(100 * done) / (total || 1)}%` }}
          />
        </Progress.Root>
        <span className="text-muted tabular-nums">
          {formatNumber(done)} of {formatNumber(total)}
        </span>
      </div>
    );
  }
  if (total === 0) return <Notice>Nothing was recorded in this period that the draft could be tried on.</Notice>;
  if (findings.length > 0) return <p className="text-muted">Replayed {plural(total, noun)}.</p>;
  return <Notice tone="good">No difference in {plural(total, noun)}.</Notice>;
}

type BacktestResultProps = { backtest: Backtest; isBusy: boolean; noun: string };

export function BacktestResult({ backtest, isBusy, noun }: BacktestResultProps): ReactNode {
  return (
    <>
      <div role="status" aria-busy={isBusy}>
        <Outcome backtest={backtest} noun={noun} />
      </div>
      {backtest.status !== "failed" &&
        backtest.findings.map((finding) => (
          <FindingCard key={`${finding.subject} ${finding.effect} ${finding.direction}`} finding={finding} />
        ))}
      {backtest.status === "finished" && backtest.total > 0 && (
        <div className="text-muted text-xs">
          <h3 className="font-medium text-ink">What it cannot know</h3>
          <ul className="mt-1 list-disc pl-4 leading-5">
            {backtest.caveats.map((caveat) => (
              <li key={caveat}>{caveat}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}
