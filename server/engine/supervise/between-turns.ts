import { LIMITS } from "@/server/contract/limits";
import { mostRepeated } from "@/server/rules/loops";
import { type Breach, exhaustion, looping, nearExhaustion } from "@/server/rules/monitors";
import type { Progress, Work } from "../context/work";
import type { Conversation } from "../conversation/conversation";
import { intervene } from "./intervene";

function tooManyTurns({ turns }: Conversation): Breach | null {
  const threshold = LIMITS.turnsPerDelegation;
  if (turns.length < threshold) return null;
  const message = `It took ${turns.length} turns without an answer; the limit is ${threshold}.`;
  return { reason: "budget_exceeded", observed: turns.length, threshold, message };
}

/** The monitors that look at a delegation before each turn. `repeats` is the count of its most repeated call. */
export async function checkBetweenTurns(
  work: Work,
  conversation: Conversation,
  mayWrapUp: boolean,
): Promise<{ progress: Progress; repeats: number }> {
  const { change, delegation, thresholds } = work;
  const { tools } = await change.currentRegistry();
  const repeated = mostRepeated(
    conversation.calls.filter(({ turn, tool }) => (turn ?? 0) > delegation.loopsFrom && !tools.get(tool)?.polls),
  );
  const spent = { seconds: delegation.workedMs / 1000, tokens: delegation.outputTokens };
  const breach =
    exhaustion(spent, thresholds) ??
    tooManyTurns(conversation) ??
    (repeated && repeated.count >= thresholds.maxRepeats ? looping(repeated, thresholds) : null) ??
    (mayWrapUp && !delegation.wrappingUp ? nearExhaustion(spent, thresholds) : null);
  const progress = breach ? await intervene(work, breach) : "go";
  return { progress, repeats: breach?.reason === "loop" ? 0 : (repeated?.count ?? 0) };
}
