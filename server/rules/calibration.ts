import { CALIBRATED_LIMITS, type CalibratedLimit, type Calibration } from "@/server/contract/calibration";
import { DEFAULT_THRESHOLDS, type Thresholds, thresholdsSchema } from "@/server/contract/thresholds";
import { DAY_SECONDS } from "@/server/contract/time";
import type { RecordedDelegation } from "./backtest/records";
import { limitIn, MEASURES } from "./backtest/thresholds";
import { rounded } from "./monitors";
import { type Registry, thresholdsFor } from "./registry";

/** The largest of fewer runs says too little about the next one. */
const RUNS_TO_TIGHTEN = 20;
/** Run lengths have a long tail: in the recorded coding runs, the largest is over twice the 90th percentile. */
const HEADROOM = 3;
/** A limit with this much room above every good run is in nobody's way. */
const ENOUGH_ROOM = 1.5;
const SCORE_MARGIN = 0.1;
const NAME_CHARS = 56;

/** However small an agent's work has been, a provider has slow days, and a model may think for minutes. */
const RANGES: Partial<Record<CalibratedLimit, [least: number, most: number]>> = {
  maxSeconds: [60, DAY_SECONDS],
  maxTokens: [2000, 10_000_000],
  maxIdleSeconds: [DEFAULT_THRESHOLDS.maxIdleSeconds, DAY_SECONDS],
  maxSecondsWithoutProgress: [DEFAULT_THRESHOLDS.maxSecondsWithoutProgress, DAY_SECONDS],
  maxTokensWithoutProgress: [2000, 10_000_000],
  "askAfter.seconds": [300, DAY_SECONDS],
  "askAfter.tokens": [10_000, 10_000_000],
  "askAfter.turns": [20, 10_000],
};

/** Upwards, to two digits. */
function tidy(value: number): number {
  const step = 10 ** Math.max(0, Math.floor(Math.log10(value)) - 1);
  return Math.ceil(value / step) * step;
}

/** Scores and repeats are only ever loosened: good runs do not show where bad work begins. */
function suggest(limit: CalibratedLimit, current: number, values: number[]): number {
  const [lowest, highest] = [values[0], values.at(-1)];
  if (lowest === undefined || highest === undefined) return current;
  if (limit === "qualityMin") return Math.min(current, Math.max(0, Math.floor((lowest - SCORE_MARGIN) * 100) / 100));
  if (limit === "driftMax") return Math.max(current, Math.min(1, Math.ceil((highest + SCORE_MARGIN) * 100) / 100));
  const range = RANGES[limit];
  if (!range) return Math.max(current, Math.min(100, highest + 1));
  const fitted = Math.min(tidy(Math.max(highest * HEADROOM, range[0])), range[1]);
  if (highest * ENOUGH_ROOM > current) return Math.max(current, fitted);
  return values.length >= RUNS_TO_TIGHTEN ? Math.min(current, fitted) : current;
}

/** The agent's set if nothing else names it, and otherwise a name that is free. */
function nameFor(agent: string, { agents, thresholds }: Registry, isInTemplate: boolean): string {
  const own = agents.get(agent)?.thresholds ?? DEFAULT_THRESHOLDS.name;
  const isShared = [...agents.values()].some((other) => other.name !== agent && other.thresholds === own);
  if (own !== DEFAULT_THRESHOLDS.name && !isShared && !isInTemplate) return own;
  const stem = agent.slice(0, NAME_CHARS);
  let name = stem;
  for (let count = 2; name === DEFAULT_THRESHOLDS.name || thresholds.has(name); count++) name = `${stem}-${count}`;
  return name;
}

/**
 * Drafts thresholds under which every one of these runs would have been left alone. A limit that is unset stays so.
 * `isInTemplate`: a template names the agent's set.
 */
export function calibrate(
  agent: string,
  good: RecordedDelegation[],
  registry: Registry,
  isInTemplate = false,
): Calibration {
  const base = thresholdsFor(registry, agent);
  const settings = Object.keys(thresholdsSchema.shape).map((key) => [key, base[key as keyof Thresholds]]);
  const description = `Drafted from ${good.length} good ${good.length === 1 ? "run" : "runs"} of ${agent}.`;
  const draft = { ...Object.fromEntries(settings), name: nameFor(agent, registry, isInTemplate), description };
  draft.askAfter = { ...base.askAfter };

  const limits = CALIBRATED_LIMITS.map((limit) => {
    const values = good
      .flatMap((run) => run[MEASURES[limit].reading] ?? [])
      .map(rounded)
      .sort((a, b) => a - b);
    const current = limitIn(base, limit);
    return { limit, current, suggested: current === null ? null : suggest(limit, current, values), values };
  });
  for (const { limit, suggested } of limits) {
    const [key = "", unit] = limit.split(".");
    if (suggested !== null) Object.assign(unit ? draft.askAfter : draft, { [unit ?? key]: suggested });
  }
  const evidence = { runs: good.length, runsToTighten: RUNS_TO_TIGHTEN, basedOn: base.name, limits };
  return { resource: thresholdsSchema.parse(draft), evidence };
}
