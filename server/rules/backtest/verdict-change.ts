import { type Judgement, VERDICTS } from "@/server/contract/policy";
import type { Difference } from "./tally";

/** A change is named after the stricter of its two verdicts: from `block` to `escalate` is one block fewer. */
export function verdictChange(
  before: Judgement,
  after: Judgement,
): Pick<Difference, "effect" | "direction" | "reason"> | null {
  const isStricter = VERDICTS.indexOf(after.verdict) > VERDICTS.indexOf(before.verdict);
  const effect = isStricter ? after.verdict : before.verdict;
  if (effect === "approve" || before.verdict === after.verdict) return null;
  return { effect, direction: isStricter ? "more" : "fewer", reason: after.reason };
}
