import type { Escalation } from "./escalations";
import type { Judgement } from "./policy";

export function needsSecondLook({ status, secondLook }: Escalation): boolean {
  return status === "open" && secondLook;
}

/** Its call is in doubt, and no agent is left to send it again or to be told. */
export function hasOutlivedItsWork({ kind, allowed }: Pick<Escalation, "kind" | "allowed">): boolean {
  return kind === "unknown_outcome" && !allowed.includes("retry");
}

/** Each rule, limit and caution that an approval would answer, as a line of text. */
export function concernsOf({ matches, caution }: Judgement): string[] {
  const tripped = matches
    .filter(({ decision, shadow }) => decision === "escalate" && !shadow)
    .map(({ kind, policy, rule, reason }) => `${reason} (${kind === "limit" ? "limit" : "rule"} ${rule} of ${policy})`);
  return caution ? [...tripped, caution] : tripped;
}
