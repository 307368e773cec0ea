import type { ReactNode } from "react";
import { type Breakdown, GROUPINGS, type Group, type Grouping, type ReportScope } from "@/server/contract/reports";
import { patternLabel } from "../launch/patterns";
import { ScriptedBadge } from "../ui/badge";
import { formatCost, formatNumber, plural } from "../ui/format";
import { RowLink } from "../ui/table";
import { FigureTable } from "./figure-table";
import { Rate, Seconds, tokensOf } from "./figures";
import { runsHref } from "./scope";

const HEADINGS: Record<Grouping, string> = { agent: "Agent", capability: "Capability", pattern: "Pattern", day: "Day" };
export const GROUPING_OPTIONS = GROUPINGS.map((value) => ({ value, label: HEADINGS[value] }));

const DAY = new Intl.DateTimeFormat("en", {
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

function GroupName({
  group: { key, scripted },
  by,
  scope,
}: {
  group: Group;
  by: Grouping;
  scope: ReportScope;
}): ReactNode {
  if (key === null) return <span className="text-muted">No capability</span>;
  return (
    <span className="flex items-center gap-x-1.5 max-sm:wrap-anywhere max-sm:w-32 max-sm:flex-wrap max-sm:whitespace-normal max-sm:py-1.5">
      <RowLink href={runsHref(scope, by === "day" ? { from: key, to: key } : { [by]: key })}>
        {by === "day" ? DAY.format(new Date(key)) : by === "pattern" ? patternLabel(key) : key}
      </RowLink>
      {scripted && <ScriptedBadge />}
    </span>
  );
}

function Volume({ group: { dispatched, completed, failed }, most }: { group: Group; most: number }): ReactNode {
  return (
    <span className="flex items-center justify-end gap-2">
      <span aria-hidden className="w-24 max-lg:hidden">
        <span
          className="flex h-1.5 min-w-1 overflow-hidden rounded-full bg-line-strong"
          style={{ width: `${(dispatched / most) * 100}%` }}
        >
          <span className="bg-good" style={{ width: `${(completed / dispatched) * 100}%` }} />
          <span className="bg-bad" style={{ width: `${(failed / dispatched) * 100}%` }} />
        </span>
      </span>
      <span style={{ minWidth: `${formatNumber(most).length}ch` }}>{formatNumber(dispatched)}</span>
    </span>
  );
}

export function BreakdownTable({
  breakdown: { by, groups },
  scope,
}: {
  breakdown: Breakdown;
  scope: ReportScope;
}): ReactNode {
  const worked = groups.filter(({ dispatched }) => dispatched > 0);
  const most = Math.max(...worked.map(({ dispatched }) => dispatched));
  const idleDays = groups.length - worked.length;
  if (worked.length === 0) return <p className="text-muted">No agent started any work.</p>;
  return (
    <>
      <FigureTable
        key={by}
        label={`Figures by ${by}`}
        rows={worked}
        keyOf={({ key }) => key ?? ""}
        columns={{
          [HEADINGS[by]]: (group) => <GroupName group={group} by={by} scope={scope} />,
          Dispatched: (group) => <Volume group={group} most={most} />,
          Success: ({ successRate }) => <Rate of={successRate} />,
          Failed: ({ failed }) => formatNumber(failed),
          Intervened: ({ interventionRate }) => <Rate of={interventionRate} />,
          Median: ({ durationSeconds }) => <Seconds of={durationSeconds?.p50} />,
          p90: ({ durationSeconds }) => <Seconds of={durationSeconds?.p90} />,
          Tokens: ({ usage }) => tokensOf(usage),
          Cost: ({ usage }) => formatCost(usage),
        }}
      />
      {idleDays > 0 && <p className="text-faint text-xs">Not listed: {plural(idleDays, "day")} with no work.</p>}
    </>
  );
}
