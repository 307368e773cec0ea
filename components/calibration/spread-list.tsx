import clsx from "clsx";
import type { ReactNode } from "react";
import type { CalibratedLimit, Spread } from "@/server/contract/calibration";
import { LIMIT_GROUPS, type Setting } from "../thresholds/settings";
import { Card } from "../ui/card";
import { formatNumber, formatScore, formatSeconds } from "../ui/format";
import { BINS, histogramOf, isScore } from "./histogram";

const SETTINGS = LIMIT_GROUPS.flatMap(({ settings }) => settings);
const CURRENT_MARK = "border-l border-dashed border-ink";
const SUGGESTED_MARK = "border-l-2 border-info";

function settingOf(limit: CalibratedLimit): Pick<Setting, "label" | "type"> {
  return SETTINGS.find(({ path }) => path === limit) ?? { label: limit, type: "number" };
}

function formatReading(limit: CalibratedLimit, value: number): string {
  if (isScore(limit)) return formatScore(value);
  return settingOf(limit).type === "seconds" ? formatSeconds(value) : formatNumber(value);
}

function describeReadings({ limit, values }: Spread): string {
  const [least, median, most] = [0, Math.floor(values.length / 2), -1].map((at) =>
    formatReading(limit, values.at(at) ?? 0),
  );
  if (values.length === 0) return "No good run has a reading";
  return least === most ? `Good runs: ${most}` : `Good runs: ${least} to ${most}, median ${median}`;
}

/** A picture of what its row says in words. */
function Strip({ spread }: { spread: Spread }): ReactNode {
  const { bars, place } = histogramOf(spread);
  const { current, suggested } = spread;
  const mark = (value: number | null, look: string): ReactNode =>
    value !== null && <span className={clsx("absolute inset-y-0", look)} style={{ left: `${place(value) * 100}%` }} />;
  return (
    <div aria-hidden className="relative h-8 border-line-strong border-b max-sm:order-last max-sm:col-span-2">
      {bars.map(({ bin, height }) => (
        <span
          key={bin}
          className="absolute bottom-0 min-h-1 rounded-t-xs bg-faint"
          style={{ left: `${(100 * bin) / BINS}%`, width: `calc(${100 / BINS}% - 1px)`, height: `${height * 75}%` }}
        />
      ))}
      {mark(current, CURRENT_MARK)}
      {suggested !== current && mark(suggested, SUGGESTED_MARK)}
    </div>
  );
}

function Change({ spread: { limit, current, suggested } }: { spread: Spread }): ReactNode {
  if (current === null || suggested === null) return null;
  const isChanged = suggested !== current;
  return (
    <p className="text-right">
      <span className={clsx("block", isChanged && "font-medium text-info")}>{formatReading(limit, suggested)}</span>{" "}
      <span className="block text-faint text-xs">
        {isChanged ? `now ${formatReading(limit, current)}` : "unchanged"}
      </span>
    </p>
  );
}

export function SpreadList({ spreads }: { spreads: Spread[] }): ReactNode {
  const unset = spreads.filter(({ current }) => current === null).map(({ limit }) => settingOf(limit).label);
  return (
    <>
      <p aria-hidden className="flex flex-wrap gap-x-4 gap-y-1 text-muted text-xs *:flex *:items-center *:gap-1.5">
        <span>
          <span className="h-3 w-1.5 rounded-t-xs bg-faint" />
          Good runs
        </span>
        <span>
          <span className={clsx("h-3", CURRENT_MARK)} />
          Limit now
        </span>
        <span>
          <span className={clsx("h-3", SUGGESTED_MARK)} />
          Suggested limit
        </span>
        <span className="text-faint">All but scores are on a logarithmic scale.</span>
      </p>
      <Card>
        <ul aria-label="Limits" className="divide-y">
          {spreads
            .filter(({ current }) => current !== null)
            .map((spread) => (
              <li
                key={spread.limit}
                className="grid grid-cols-[minmax(0,1fr)_6rem] items-center gap-x-4 gap-y-1 px-3 py-2 tabular-nums sm:grid-cols-[15rem_minmax(0,1fr)_6rem]"
              >
                <div>
                  <p className="font-medium">{settingOf(spread.limit).label}</p>
                  <p className="text-muted text-xs">{describeReadings(spread)}</p>
                </div>
                <Strip spread={spread} />
                <Change spread={spread} />
              </li>
            ))}
        </ul>
      </Card>
      {unset.length > 0 && <p className="text-faint text-xs">Not set, and left so: {unset.join(", ")}.</p>}
    </>
  );
}
