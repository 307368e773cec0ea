import type { Escalation } from "@/server/contract/escalations";

/** What an item is called in a list or a heading. */
export function subjectOf({ call, agent }: Escalation): string {
  return call?.tool ?? agent ?? "No agent";
}
