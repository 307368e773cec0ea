"use client";

import type { ReactNode } from "react";
import { CartesianGrid, Line, LineChart, ReferenceLine, ResponsiveContainer, XAxis, YAxis } from "recharts";
import { Link } from "@/components/ui/link";
import type { TrustChange } from "@/server/contract/supervision";
import { formatExactTime } from "../ui/format";
import { lineStyle } from "./trust-lines";
import { delegationHref } from "./use-trust";

const TICK = { fill: "var(--color-faint)", fontSize: 11 };
const HOUR_MS = 3_600_000;

type Point = TrustChange & { time: number };

function timeFormat(spanMs: number): Intl.DateTimeFormat {
  if (spanMs > 72 * HOUR_MS) return new Intl.DateTimeFormat("en", { month: "short", day: "numeric" });
  const weekday = spanMs > 12 * HOUR_MS ? "short" : undefined;
  const second = spanMs < HOUR_MS / 6 ? "2-digit" : undefined;
  return new Intl.DateTimeFormat("en", { weekday, hour: "2-digit", minute: "2-digit", second, hourCycle: "h23" });
}

function ChangeDot({ cx, cy, payload }: { cx?: number; cy?: number; payload?: Point }): ReactNode {
  if (!payload) return null;
  const { capability, before, score, succeeded, at } = payload;
  return (
    <Link href={delegationHref(payload)} tabIndex={-1} className="group">
      <title>{`${capability}: ${succeeded ? "succeeded" : "failed"}, ${before.toFixed(2)} to ${score.toFixed(2)}\n${formatExactTime(at)}`}</title>
      <circle cx={cx} cy={cy} r={9} className="fill-transparent group-hover:fill-line-strong/60" />
      <circle
        cx={cx}
        cy={cy}
        r={3.5}
        strokeWidth={1.5}
        className={succeeded ? "fill-good stroke-good" : "fill-surface stroke-bad"}
      />
    </Link>
  );
}

type TrustChartProps = { changes: TrustChange[]; capabilities: string[]; reviewBelow: number };

/** For the eye and the pointer. The list of changes beside it has the same facts and links for everyone else. */
export default function TrustChart({ changes, capabilities, reviewBelow }: TrustChartProps): ReactNode {
  const points = changes.map((change): Point => ({ ...change, time: Date.parse(change.at) })).reverse();
  const [first, last] = [points[0]?.time ?? 0, points.at(-1)?.time ?? 0];
  const margin = Math.max((last - first) * 0.04, 2000);
  const [from, to] = [first - margin, last + margin];
  const format = timeFormat(to - from);
  return (
    <div aria-hidden data-chart="trust" className="h-52 [&_*]:outline-none">
      <ResponsiveContainer initialDimension={{ width: 320, height: 208 }}>
        <LineChart accessibilityLayer={false} margin={{ top: 14, right: 16, bottom: 4, left: 0 }}>
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            dataKey="time"
            type="number"
            domain={[from, to]}
            ticks={[0.1, 0.5, 0.9].map((share) => Math.round(from + (to - from) * share))}
            tickFormatter={(time: number) => format.format(time)}
            tick={TICK}
            tickLine={false}
            axisLine={false}
          />
          <YAxis domain={[0, 1]} ticks={[0, 0.5, 1]} width={36} tick={TICK} tickLine={false} axisLine={false} />
          <ReferenceLine
            y={reviewBelow}
            stroke="var(--color-warn)"
            strokeDasharray="4 4"
            label={{
              ...TICK,
              value: `Review below ${reviewBelow}`,
              position: "insideTopRight",
              fill: "var(--color-warn)",
            }}
          />
          {capabilities.map((capability, index) => (
            <Line
              key={capability}
              {...lineStyle(index)}
              data={points.filter((point) => point.capability === capability)}
              dataKey="score"
              dot={<ChangeDot />}
              activeDot={false}
              isAnimationActive={false}
            />
          ))}
        </LineChart>
      </ResponsiveContainer>
    </div>
  );
}
