import type { Reason } from "@/server/contract/outcomes";
import type { InterventionAction } from "@/server/contract/supervision";
import type { Thresholds } from "@/server/contract/thresholds";
import type { Breach } from "./monitors";

const CORRECTABLE: Reason[] = [
  "off_topic",
  "quality_below_threshold",
  "loop",
  "no_progress",
  "incomplete",
  "invalid_answer",
];

/** Faults of the set-up, not of the work: when the first agent has one, the run should say so at once. */
const FAILS_AT_ONCE: Reason[] = ["agent_error"];

export type Position = { corrections: number; redirects: number; pinned: boolean };

export function mayRedirect(
  { pinned, redirects }: Omit<Position, "corrections">,
  { maxRedirects }: Thresholds,
): boolean {
  return !pinned && redirects < maxRedirects;
}

/** The rungs to try, in order. Only `redirect` can be unavailable, when nobody is left to take the task. */
export function rungsFor(
  breach: Breach,
  position: Position,
  limits: Thresholds,
): [InterventionAction, InterventionAction?] {
  if (breach.scope === "near") return ["wrap_up"];
  if (breach.scope === "run") return ["terminate"];
  if (CORRECTABLE.includes(breach.reason) && position.corrections < limits.maxCorrections) return ["correct"];
  const last = FAILS_AT_ONCE.includes(breach.reason) && position.redirects === 0 ? "terminate" : "escalate";
  return mayRedirect(position, limits) ? ["redirect", last] : [last];
}
