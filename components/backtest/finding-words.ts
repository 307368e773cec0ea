import type { Finding } from "@/server/contract/backtest";
import { formatNumber } from "../ui/format";

const NOUNS: Record<Finding["subject"], [string, string]> = {
  call: ["call", "calls"],
  dispatch: ["dispatch", "dispatches"],
  delegation: ["task", "tasks"],
};

const EFFECTS: Record<Finding["effect"], [verb: string, cause?: string]> = {
  escalate: ["held"],
  revise: ["sent back"],
  block: ["blocked"],
  maxSeconds: ["stopped", "taking too long"],
  maxIdleSeconds: ["stopped", "silence"],
  maxTokens: ["stopped", "using too many tokens"],
  maxSecondsWithoutProgress: ["stepped in on", "time without progress"],
  maxTokensWithoutProgress: ["stepped in on", "tokens without progress"],
  "askAfter.seconds": ["asked a person about", "taking long"],
  "askAfter.tokens": ["asked a person about", "using many tokens"],
  "askAfter.turns": ["asked a person about", "taking many turns"],
  maxRepeats: ["stepped in on", "looping"],
  driftMax: ["stepped in on", "drift"],
  qualityMin: ["stepped in on", "low quality"],
};

function outcomeOf({ runs, runsSucceeded }: Finding): string {
  if (runs === 1) return runsSucceeded === 1 ? "that run succeeded" : "that run has not succeeded";
  return `${runsSucceeded === 0 ? "none" : formatNumber(runsSucceeded)} of those ${formatNumber(runs)} runs succeeded`;
}

export function describeFinding(finding: Finding): string {
  const { subject, effect, direction, count } = finding;
  const [verb, cause] = EFFECTS[effect];
  const what = `${formatNumber(count)} ${direction} ${NOUNS[subject][count === 1 ? 0 : 1]}`;
  return `This would have ${verb} ${what}${cause ? ` for ${cause}` : ""}; ${outcomeOf(finding)}.`;
}
