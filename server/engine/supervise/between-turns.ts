import { LIMITS } from "@/server/contract/limits";
import { mostRepeated } from "@/server/rules/loops";
import { type Breach, exhaustion, looping, nearExhaustion } from "@/server/rules/monitors";
import { mayAskToWrapUp, type Work } from "../work/work";
import { intervene } from "./intervene";

function tooManyTurns({ turns }: Work): Breach | null {
  const threshold = LIMITS.turnsPerDelegation;
  if (turns.length < threshold) return null;
  const message = `It took ${turns.length} turns without an answer; the limit is ${threshold}.`;
  return { reason: "budget_exceeded", observed: turns.length, threshold, message };
}

/** The monitors that look at a delegation before each turn. Gives the count of repeated calls. */
export async function checkBetweenTurns(work: Work): Promise<number> {
  const { change, delegation, thresholds } = work;
  const { tools } = await change.currentRegistry();
  const repeated = mostRepeated(
    work.calls.filter(({ turn, tool }) => turn > delegation.loopsFrom && !tools.get(tool)?.polls),
  );
  const spent = { seconds: delegation.workedMs / 1000, tokens: delegation.outputTokens };
  const breach =
    exhaustion(spent, thresholds) ??
    tooManyTurns(work) ??
    (repeated && repeated.count >= thresholds.maxRepeats ? looping(repeated, thresholds) : null) ??
    (mayAskToWrapUp(work) ? nearExhaustion(spent, thresholds) : null);
  if (breach) await intervene(work, breach);
  return breach?.reason === "loop" ? 0 : (repeated?.count ?? 0);
}
