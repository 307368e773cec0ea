import type { ComponentProps, ReactNode } from "react";
import type { ReasonCount, Remedy, ReportScope, Summary } from "@/server/contract/reports";
import { formatMeasure } from "../run/measure";
import { type Bar, BarList } from "../ui/bar-list";
import { Card, Section } from "../ui/card";
import { formatDuration, formatNumber } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { NoFigure, Stat } from "../ui/stat";
import { Status } from "../ui/status";
import { RowLink } from "../ui/table";
import { FigureTable } from "./figure-table";
import { countsOf, Rate, Seconds, tailOf } from "./figures";
import { runsHref } from "./scope";

type SummaryProps = { summary: Summary; scope: ReportScope };

function None({ children }: { children: string }): ReactNode {
  return <p className="rounded-lg border border-dashed px-3 py-2 text-muted">{children}</p>;
}

function ReasonBars({ whenEmpty, ...list }: ComponentProps<typeof BarList> & { whenEmpty: string }): ReactNode {
  if (list.bars.length === 0) return <None>{whenEmpty}</None>;
  return (
    <Card className="flex-1 py-2">
      <BarList {...list} />
    </Card>
  );
}

export function Reasons({ summary, scope }: SummaryProps): ReactNode {
  const barsOf = (reasons: ReasonCount[], filter: "failure" | "intervention"): Bar[] =>
    reasons.map(({ reason, count }) => ({
      label: REASON_WORDS[reason],
      count,
      href: runsHref(scope, { [filter]: reason }),
    }));
  return (
    <div className="grid break-inside-avoid gap-6 sm:grid-cols-2">
      <Section title="Why work failed" description="The five most common causes.">
        <ReasonBars
          label="Failure reasons"
          tone="bad"
          bars={barsOf(summary.topFailureReasons, "failure")}
          whenEmpty="Nothing failed."
        />
      </Section>
      <Section title="Why the supervisor stepped in" description="Stepping in may have prevented a failure.">
        <ReasonBars
          label="Reasons for intervening"
          tone="neutral"
          bars={barsOf(summary.interventionReasons, "intervention")}
          whenEmpty="It never had to."
        />
      </Section>
    </div>
  );
}

export function People({ summary: { people } }: Pick<SummaryProps, "summary">): ReactNode {
  const { asked, approvals, edits, rejections, retries, expired, open, waitedSeconds, waitSeconds } = people;
  return (
    <div className="break-inside-avoid">
      <Section title="People" description="Inbox items raised in the period.">
        {waitSeconds === null ? (
          <None>Nobody was asked anything.</None>
        ) : (
          <div className="grid grid-cols-2 gap-3 max-sm:*:first:col-span-2 sm:grid-cols-5">
            <Stat label="Asked" value={formatNumber(asked)}>
              {countsOf({ "still open": open, expired })}
            </Stat>
            <Stat label="Approved" value={formatNumber(approvals)}>
              {countsOf({ "with an edit": edits })}
            </Stat>
            <Stat label="Rejected" value={formatNumber(rejections)}>
              {countsOf({ "more sent to retry": retries })}
            </Stat>
            <Stat label="Median wait" value={<Seconds of={waitSeconds.p50} />}>
              {tailOf(waitSeconds)}
            </Stat>
            <Stat
              label="Time waiting"
              value={formatDuration(waitedSeconds * 1000)}
              definition="How long each item was open, added up. One that is still open counts until now."
            >
              over all items
            </Stat>
          </div>
        )}
      </Section>
    </div>
  );
}

function Change({ remedy: { reason, before, after } }: { remedy: Remedy }): ReactNode {
  if (before === null || after === null) return <NoFigure why="Not measured both before and after" />;
  return `${formatMeasure(reason, before)} → ${formatMeasure(reason, after)}`;
}

export function Supervision({ summary: { supervision }, scope }: SummaryProps): ReactNode {
  return (
    <Section
      title="Did supervision help?"
      description="What followed each kind of intervention. It cannot show what would have happened without one."
    >
      {supervision.length === 0 ? (
        <None>There were no interventions to judge.</None>
      ) : (
        <FigureTable
          label="Interventions and their results"
          rows={supervision}
          keyOf={({ reason, action }) => reason + action}
          wordColumns={2}
          columns={{
            Rule: ({ reason }) => (
              <RowLink href={runsHref(scope, { intervention: reason })}>{REASON_WORDS[reason]}</RowLink>
            ),
            Action: ({ action }) => <Status of="action" value={action} plain />,
            Times: ({ count }) => formatNumber(count),
            Recovered: ({ recovered, notRecovered }) =>
              recovered + notRecovered === 0 ? (
                <span className="text-muted">No result</span>
              ) : (
                `${formatNumber(recovered)} of ${formatNumber(recovered + notRecovered)}`
              ),
            Rate: ({ recoveryRate }) => <Rate of={recoveryRate} why="None has recovered or failed to" />,
            "False alarms": ({ falseAlarms }) => formatNumber(falseAlarms),
            "Mean before → after": (remedy) => <Change remedy={remedy} />,
            "Tokens spent": ({ tokens }) =>
              tokens === null ? <NoFigure why="Counted only when the same agent carried on" /> : formatNumber(tokens),
          }}
        />
      )}
    </Section>
  );
}
