import { ChartColumn, Table2 } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { Tally, Trends } from "@/server/contract/dashboard";
import { IconButton } from "../ui/button";
import { Panel, Quiet } from "./panel";
import { nameOf, runsHref } from "./periods";
import type { Series } from "./series";
import { Swatch } from "./texture";

const TimeChart = dynamic(() => import("./time-chart"), { ssr: false });

type Drawn = { trends: Trends; series: Series[] };

function Figure({ bucket, one, name }: { bucket: Tally; one: Series; name: string }): ReactNode {
  const text = one.format(bucket[one.key], bucket);
  if (bucket[one.key] === 0) return <span className="text-faint">{text}</span>;
  return (
    <Link href={runsHref(bucket, one.filter)} aria-label={`${one.word} ${text}, ${name}`} className="link">
      {text}
    </Link>
  );
}

function TimeTable({ trends: { buckets, unit }, series }: Drawn): ReactNode {
  return (
    <div className="absolute inset-0 overflow-auto px-4">
      <table className="w-full text-right text-xs tabular-nums">
        <thead className="sticky top-0 bg-surface text-faint">
          <tr className="h-7 *:font-medium">
            <th scope="col" className="text-left">
              Started
            </th>
            {series.map(({ word }) => (
              <th key={word} scope="col" className="pl-2">
                {word}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {buckets
            .filter(({ runs }) => runs > 0)
            .reverse()
            .map((bucket) => (
              <tr key={bucket.from} className="h-7 border-t">
                <th scope="row" className="whitespace-nowrap text-left font-normal">
                  {nameOf(bucket, unit)}
                </th>
                {series.map((one) => (
                  <td key={one.key}>
                    <Figure bucket={bucket} one={one} name={nameOf(bucket, unit)} />
                  </td>
                ))}
              </tr>
            ))}
        </tbody>
      </table>
    </div>
  );
}

function Legend({ trends: { total }, series }: Drawn): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-1 px-2 pb-1 text-xs">
      {series.map((one) => (
        <li key={one.key}>
          <Link
            href={runsHref(total, one.filter)}
            className="flex h-6 items-center gap-1.5 rounded px-2 tabular-nums hover:bg-hover/60"
          >
            <Swatch series={one} />
            <span className="text-muted">{one.word}</span>{" "}
            <span className="font-medium">{one.format(total[one.key], total)}</span>
          </Link>
        </li>
      ))}
    </ul>
  );
}

type TimePanelProps = {
  title: string;
  note: string;
  trends?: Trends;
  series: Series[];
  empty: string;
  className?: string;
};

export function TimePanel({ trends, series, empty, ...panel }: TimePanelProps): ReactNode {
  const [asTable, setAsTable] = useState(false);
  if (!trends || series.every(({ key }) => trends.total[key] === 0))
    return <Panel {...panel}>{trends && <Quiet>{empty}</Quiet>}</Panel>;
  const View = asTable ? TimeTable : TimeChart;
  const toggle = (
    <IconButton
      icon={asTable ? ChartColumn : Table2}
      label={asTable ? "Show as a chart" : "Show as a table"}
      onClick={() => setAsTable(!asTable)}
    />
  );
  return (
    <Panel {...panel} action={toggle}>
      {series.length > 1 && <Legend trends={trends} series={series} />}
      <div className="relative min-h-38 flex-1">
        <View trends={trends} series={series} />
      </div>
    </Panel>
  );
}
