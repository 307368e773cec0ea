import type { CallStatus, CallSummary } from "./calls";

// What became of calls that were sent, in the same words for the console, reports and the terminal.

/** A run lists no more of its `outlivedCalls` than this. */
export const LISTED_OUTLIVED_CALLS = 200;

const OUTCOMES = ["out", "in_doubt", "happened", "failed", "not_done"] as const;
export type EffectOutcome = (typeof OUTCOMES)[number];

export const EFFECT_WORDS: Record<EffectOutcome, string> = {
  out: "Still out",
  in_doubt: "In doubt",
  happened: "Happened",
  failed: "Failed",
  not_done: "Ruled not done",
};

const OUTCOME_OF: Partial<Record<CallStatus, EffectOutcome>> = {
  running: "out",
  succeeded: "happened",
  failed: "failed",
  cancelled: "not_done",
  rejected: "not_done",
};

type Sent = Pick<CallSummary, "status">;

/** A call that was sent is in doubt until its tool or a person says otherwise. */
export function effectOutcome({ status }: Sent): EffectOutcome {
  return OUTCOME_OF[status] ?? "in_doubt";
}

export function isUnsettled(call: Sent): boolean {
  return effectOutcome(call) === "out" || effectOutcome(call) === "in_doubt";
}

/** Such as "1 in doubt, 2 happened". */
export function tallyEffects(calls: Sent[]): string {
  return OUTCOMES.flatMap((outcome) => {
    const count = calls.filter((call) => effectOutcome(call) === outcome).length;
    return count > 0 ? `${count} ${EFFECT_WORDS[outcome].toLowerCase()}` : [];
  }).join(", ");
}

/** A sentence about a run's `outlivedCalls`, or null when it has none. */
export function describeOutlived(calls: Sent[]): string | null {
  if (calls.length === 0) return null;
  const count = `${calls.length >= LISTED_OUTLIVED_CALLS ? "At least " : ""}${calls.length}`;
  const [noun, their] = calls.length === 1 ? ["call", "its"] : ["calls", "their"];
  return `${count} ${noun} had no answer when ${their} work ended: ${tallyEffects(calls)}.`;
}
