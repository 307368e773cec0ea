"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useId } from "react";
import { Bar, BarChart, CartesianGrid, ResponsiveContainer, Tooltip, XAxis, YAxis } from "recharts";
import type { Tally, Trends } from "@/server/contract/dashboard";
import { formatCompact, formatCompactUsd, plural } from "../ui/format";
import { nameOf, runsHref, tickOf } from "./periods";
import type { Series } from "./series";
import { Swatch, Texture } from "./texture";

const AXIS = { tick: { fill: "var(--color-faint)", fontSize: 11 }, tickLine: false, axisLine: false };

type TimeChartProps = { trends: Trends; series: Series[] };

function Reading({ bucket, trends, series }: TimeChartProps & { bucket: Tally | undefined }): ReactNode {
  if (!bucket) return null;
  return (
    <div className="flex min-w-40 flex-col gap-1 rounded-md border bg-raised px-2.5 py-2 text-xs tabular-nums shadow-pop">
      <p className="flex justify-between gap-4 font-medium">
        {nameOf(bucket, trends.unit)}
        <span className="font-normal text-muted">{plural(bucket.runs, "run")}</span>
      </p>
      {series.map((one) => (
        <p key={one.key} className="flex items-center gap-1.5">
          <Swatch series={one} />
          <span className="flex-1 text-muted">{one.word}</span>
          {one.format(bucket[one.key], bucket)}
        </p>
      ))}
    </div>
  );
}

/** For the eye and the pointer. Its panel's table has the same figures and links for everyone else. */
export default function TimeChart({ trends, series }: TimeChartProps): ReactNode {
  const router = useRouter();
  const id = useId();
  const { buckets, unit } = trends;
  const money = series.some(({ key }) => key === "usd");
  const bucketAt = (label: unknown): Tally | undefined => buckets.find(({ from }) => from === label);
  function open(bucket: Tally | undefined, filter?: Series["filter"]): void {
    if (bucket?.runs) router.push(runsHref(bucket, filter));
  }
  return (
    <div aria-hidden className="absolute inset-x-2 inset-y-1 [&_*]:outline-none [&_svg]:cursor-pointer">
      <ResponsiveContainer initialDimension={{ width: 320, height: 160 }}>
        <BarChart
          data={buckets}
          accessibilityLayer={false}
          barCategoryGap="16%"
          maxBarSize={48}
          margin={{ top: 8, right: 10, bottom: 0, left: 4 }}
          onClick={({ activeLabel }) => open(bucketAt(activeLabel))}
        >
          <defs>
            {series.map((one) => (
              <Texture key={one.key} id={id + one.key} series={one} />
            ))}
          </defs>
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis {...AXIS} dataKey="from" height={24} minTickGap={28} tickFormatter={(at) => tickOf(at, unit)} />
          <YAxis
            {...AXIS}
            width="auto"
            tickCount={4}
            allowDecimals={money}
            tickFormatter={money ? formatCompactUsd : formatCompact}
          />
          <Tooltip
            isAnimationActive={false}
            cursor={{ fill: "var(--color-hover)", stroke: "none" }}
            content={({ label }) => <Reading bucket={bucketAt(label)} trends={trends} series={series} />}
          />
          {series.map((one) => (
            <Bar
              key={one.key}
              name={one.word}
              dataKey={one.key}
              stackId="runs"
              fill={`url(#${id}${one.key})`}
              stroke={one.texture === "solid" ? undefined : one.colour}
              isAnimationActive={false}
              onClick={({ payload }, _index, event) => {
                event.stopPropagation();
                open(payload, one.filter);
              }}
            />
          ))}
        </BarChart>
      </ResponsiveContainer>
    </div>
  );
}
