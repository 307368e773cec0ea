import type { Problem } from "@/server/contract/errors";
import type { Decision, DecisionType, Escalation, EscalationKind } from "@/server/contract/escalations";

type Extra = Exclude<keyof Decision, "decision" | "comment" | "revision">;

/** The fields that each decision can act on. Any other is refused, so that nobody thinks it took effect. */
const EXTRAS: Record<EscalationKind, Partial<Record<DecisionType, Extra[]>>> = {
  approval: { approve: ["args", "grant"] },
  review: { approve: ["output"] },
  stuck: { approve: ["output"], retry: ["agent"] },
  unknown_outcome: { approve: ["output"] },
  question: { approve: ["output"] },
};

export function decisionProblems(
  { kind, allowed }: Pick<Escalation, "kind" | "allowed">,
  { decision, comment: _, revision: _read, ...extras }: Decision,
): Problem[] {
  if (!allowed.includes(decision)) {
    return [{ path: "decision", message: `must be ${allowed.join(" or ")} for this item, of kind ${kind}` }];
  }
  if (kind === "stuck" && decision === "approve" && extras.output === undefined) {
    return [{ path: "output", message: "is required: it stands in for the answer that no agent gave" }];
  }
  if (kind === "question" && decision === "approve" && !extras.output?.trim()) {
    return [{ path: "output", message: "is required: it is the answer to the agent's question" }];
  }
  return (Object.keys(extras) as Extra[])
    .filter((field) => extras[field] !== undefined && !EXTRAS[kind][decision]?.includes(field))
    .map((path) => ({ path, message: `does not go with ${decision} on an item of kind ${kind}` }));
}
