import type { RunsByReason, Tally, Trends, TrendsRequest } from "@/server/contract/dashboard";
import type { Reason } from "@/server/contract/outcomes";
import { steady } from "@/server/rules/report/figures";
import { axisOf } from "@/server/rules/report/ranges";
import { currentRegistry } from "@/server/store/registry";
import { groupRuns, type RunGroup, runsByIntervention, trustMovers } from "@/server/store/reports/trends";

function tallyOf(groups: RunGroup[], from: Date, to: Date): Tally {
  const sums = { runs: 0, succeeded: 0, failed: 0, cancelled: 0, unfinished: 0, tokens: 0, usd: 0 };
  for (const { status, runs, tokens, usd } of groups) {
    sums[status === "succeeded" || status === "failed" || status === "cancelled" ? status : "unfinished"] += runs;
    sums.runs += runs;
    sums.tokens += tokens;
    sums.usd += usd;
  }
  const estimated = groups.some((group) => group.estimated);
  const unpriced = groups.some((group) => group.unpriced);
  return { from: from.toISOString(), to: to.toISOString(), ...sums, usd: steady(sums.usd), estimated, unpriced };
}

function failuresAmong(groups: RunGroup[]): RunsByReason[] {
  const counts = new Map<Reason, number>();
  for (const { status, reason, runs } of groups)
    if (status === "failed" && reason) counts.set(reason, (counts.get(reason) ?? 0) + runs);
  return [...counts]
    .map(([reason, runs]) => ({ reason, runs }))
    .sort((a, b) => b.runs - a.runs || a.reason.localeCompare(b.reason, "en"));
}

export async function readTrends({ range, timeZone }: TrendsRequest): Promise<Trends> {
  const { unit, starts, ...period } = axisOf(range, timeZone, new Date());
  const { agents } = await currentRegistry();
  const [groups, interventions, movers] = await Promise.all([
    groupRuns(period, starts),
    runsByIntervention(period),
    trustMovers([...agents.keys()], period),
  ]);
  return {
    unit,
    total: tallyOf(groups, period.from, period.to),
    buckets: starts.map((start, index) => {
      const inside = groups.filter(({ bucket }) => bucket === index);
      return tallyOf(inside, start, starts[index + 1] ?? period.to);
    }),
    failures: failuresAmong(groups),
    interventions,
    trustMovers: movers.map((mover) => ({ ...mover, scripted: agents.get(mover.agent)?.scripted ?? false })),
  };
}
