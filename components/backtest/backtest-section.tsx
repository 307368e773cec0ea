"use client";

import { History } from "lucide-react";
import { Progress } from "radix-ui";
import { type ReactNode, useState } from "react";
import type { Backtest } from "@/server/contract/backtest";
import { canonicalJson } from "@/server/contract/values";
import type { TrialsProps } from "../registry/editor";
import { FormSection } from "../registry/form-layout";
import { Button } from "../ui/button";
import { Field, Select } from "../ui/field";
import { formatNumber, plural } from "../ui/format";
import { ErrorNotice, Notice } from "../ui/states";
import { FindingCard } from "./finding-card";
import { useBacktest } from "./use-backtest";

const DAY_MS = 24 * 3600 * 1000;
const PERIODS = { "The last 24 hours": 1, "The last 7 days": 7, "The last 30 days": 30, "All time": 0 };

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

export function BacktestSection({ draft: resource }: TrialsProps): ReactNode {
  const [days, setDays] = useState(7);
  const { backtest, request, isBusy, error, start, stop } = useBacktest();
  const draft = resource?.kind === "Policy" || resource?.kind === "Thresholds" ? resource : null;
  const isStale = backtest && canonicalJson(request?.draft) !== canonicalJson(draft);

  function run(): void {
    if (draft) start({ draft, from: days ? new Date(Date.now() - days * DAY_MS).toISOString() : undefined });
  }

  return (
    <FormSection
      title="Backtest"
      about="What this draft would have changed on recorded runs, compared with what is saved. No model or tool is called."
    >
      <div className="flex flex-wrap items-end gap-3">
        <Field label="Runs from" className="w-44">
          <Select
            value={days}
            onChange={({ target }) => {
              setDays(Number(target.value));
              stop();
            }}
          >
            {Object.entries(PERIODS).map(([label, value]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </Select>
        </Field>
        <Button icon={History} busy={isBusy} disabled={!draft} onClick={run}>
          Run backtest
        </Button>
        {isBusy && backtest && (
          <Button variant="ghost" onClick={stop}>
            Stop
          </Button>
        )}
      </div>
      {!draft && <p className="text-muted">It can run once the draft is complete.</p>}
      <ErrorNotice error={error} />
      {isStale && draft && <Notice tone="warn">The draft has changed since this backtest. Run it again.</Notice>}
      {backtest && (
        <>
          <div role="status" aria-busy={isBusy}>
            <Outcome backtest={backtest} noun={request?.draft.kind === "Policy" ? "verdict" : "task"} />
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
      )}
    </FormSection>
  );
}
