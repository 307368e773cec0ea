import type { ReactNode } from "react";
import type { Summary } from "@/server/contract/reports";
import { formatCost, formatNumber, plural } from "../ui/format";
import { Stat } from "../ui/stat";
import { countsOf, NONE_FINISHED, Rate, Seconds, tailOf, tokensOf } from "./figures";

export function Headline({ summary }: { summary: Summary }): ReactNode {
  const { dispatched, completed, failed, cancelled, unfinished, interventions, usage, durationSeconds } = summary;
  const finished = completed + failed;
  const ofFinished = (count: number): string =>
    finished > 0 ? `${formatNumber(count)} of ${formatNumber(finished)} finished` : NONE_FINISHED;
  return (
    <div className="grid grid-cols-2 gap-3 sm:grid-cols-3 xl:grid-cols-6">
      <Stat
        label="Dispatched"
        value={formatNumber(dispatched)}
        definition="Delegations that started in the period. A delegation is one agent's attempt at one task, so a redirect makes two."
      >
        {countsOf({ finished, cancelled, unfinished })}
      </Stat>
      <Stat
        label="Success rate"
        value={<Rate of={summary.successRate} />}
        definition="The share of finished delegations that succeeded. Cancelled and unfinished ones are left out."
      >
        {ofFinished(completed)}
      </Stat>
      <Stat
        label="Failure rate"
        value={<Rate of={summary.failureRate} />}
        definition="The share of finished delegations that failed or were redirected, even if another agent then did the task."
      >
        {ofFinished(failed)}
      </Stat>
      <Stat
        label="Intervention rate"
        value={<Rate of={summary.interventionRate} />}
        definition="The share of finished delegations in which the supervisor stepped in at least once. A request for approval is not an intervention."
      >
        {finished > 0 ? `${plural(interventions, "intervention")} in all` : NONE_FINISHED}
      </Stat>
      <Stat
        label="Median duration"
        value={<Seconds of={durationSeconds?.p50} />}
        definition="From start to end of the finished delegations, waiting included. Nine in ten took no longer than p90."
      >
        {durationSeconds ? tailOf(durationSeconds) : NONE_FINISHED}
      </Stat>
      <Stat
        label="Cost"
        value={formatCost(usage)}
        definition="What the agents used, by the provider's own figure, the price in the manifest, or a known model's list price. An agent with none of these adds only tokens. Judges, reviewers and classifiers are not counted. ≈ marks a count that is partly estimated."
      >
        {tokensOf(usage)} tokens{usage.cachedInputTokens > 0 && `, ${formatNumber(usage.cachedInputTokens)} cached`}
      </Stat>
    </div>
  );
}
