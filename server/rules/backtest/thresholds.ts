import { MONITORS, type Monitor } from "@/server/contract/backtest";
import type { Thresholds } from "@/server/contract/thresholds";
import { mostRepeated } from "../loops";
import { type Breach, exhaustion, idleTooLong, looping, offTopic, poorQuality } from "../monitors";
import type { Registry } from "../registry";
import type { RecordedDelegation } from "./records";
import type { Difference } from "./tally";

const BREACHES: Record<Monitor, (record: RecordedDelegation, limits: Thresholds) => Breach | null> = {
  maxSeconds: ({ seconds }, limits) => exhaustion({ seconds, tokens: 0 }, limits),
  maxTokens: ({ tokens }, limits) => exhaustion({ seconds: 0, tokens }, limits),
  maxIdleSeconds: ({ idleSeconds }, limits) =>
    idleSeconds !== null && idleSeconds >= limits.maxIdleSeconds ? idleTooLong(idleSeconds, limits) : null,
  driftMax: ({ drift }, limits) => (drift !== null && drift > limits.driftMax ? offTopic(drift, limits) : null),
  qualityMin: ({ quality }, limits) =>
    quality !== null && quality < limits.qualityMin ? poorQuality(quality, "", limits) : null,
  maxRepeats({ calls }, limits) {
    const repeated = mostRepeated(calls);
    return repeated && repeated.count >= limits.maxRepeats ? looping(repeated, limits) : null;
  },
};

export function delegationComparer(
  { tools }: Registry,
  stored: Thresholds,
  draft: Thresholds,
): (record: RecordedDelegation) => Difference[] {
  const changed = MONITORS.filter((monitor) => stored[monitor] !== draft[monitor]);
  return (recorded) => {
    const record = { ...recorded, calls: recorded.calls.filter(({ tool }) => !tools.get(tool)?.polls) };
    return changed.flatMap((effect): Difference[] => {
      const [before, after] = [BREACHES[effect](record, stored), BREACHES[effect](record, draft)];
      const breach = after ?? before;
      if (!breach || (before && after)) return [];
      const direction = after ? "more" : "fewer";
      return [{ subject: "delegation", effect, direction, summary: record.task, reason: breach.message }];
    });
  };
}
