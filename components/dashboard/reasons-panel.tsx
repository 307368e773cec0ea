import clsx from "clsx";
import { type ReactNode, useState } from "react";
import type { Trends } from "@/server/contract/dashboard";
import { Button } from "../ui/button";
import { formatNumber } from "../ui/format";
import { REASON_WORDS } from "../ui/reasons";
import { Panel, Quiet, Row } from "./panel";
import { runsHref } from "./periods";

const SHOWN = 5;

const KINDS = {
  failures: {
    title: "Failures",
    empty: "No run failed in this range.",
    bar: "bg-bad/75",
    filter: (failure: string) => ({ status: "failed", failure }),
  },
  interventions: {
    title: "Interventions",
    empty: "The supervisor did not have to step in. It does when an agent loops, drifts, stalls or overspends.",
    bar: "bg-faint/70",
    filter: (intervention: string) => ({ intervention }),
  },
};

export function ReasonsPanel({ of, trends }: { of: keyof typeof KINDS; trends?: Trends }): ReactNode {
  const [all, setAll] = useState(false);
  const { title, empty, bar, filter } = KINDS[of];
  const rows = trends?.[of] ?? [];
  const most = rows[0]?.runs;
  if (!trends || !most) return <Panel title={title}>{trends && <Quiet>{empty}</Quiet>}</Panel>;
  const more = rows.length > SHOWN && (
    <Button size="sm" variant="ghost" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Fewer" : `${rows.length - SHOWN} more`}
    </Button>
  );
  return (
    <Panel title={title} note="runs, by reason" action={more}>
      <ul>
        {rows.slice(0, all ? undefined : SHOWN).map(({ reason, runs }) => (
          <Row key={reason} href={runsHref(trends.total, filter(reason))} className="h-8 items-center gap-3">
            <span className="w-36 shrink-0 truncate">{REASON_WORDS[reason]}</span>
            <span className="flex-1">
              <span
                className={clsx("block h-2 min-w-0.5 rounded-xs", bar)}
                style={{ width: `${(runs / most) * 100}%` }}
              />
            </span>
            <span className="text-right font-medium" style={{ width: `${formatNumber(most).length + 0.5}ch` }}>
              {formatNumber(runs)}
            </span>
          </Row>
        ))}
      </ul>
    </Panel>
  );
}
