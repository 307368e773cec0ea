import { OPEN_CALL_STATUSES } from "@/server/contract/calls";
import { type Candidate, isRepeatable, type Repeat } from "@/server/rules/repeats";
import { type PastCall, type TwinStatuses, twinsOf } from "@/server/store/calls";
import type { Work } from "../context/work";
import type { Case } from "./judge";

/** Of any tool, a person's refusal matters. Of one with effects, so does every call that has gone or may go. */
const TURNED_DOWN: TwinStatuses = { latest: ["rejected", "expired"], every: [] };
const GONE_OR_GOING: TwinStatuses = {
  latest: [...TURNED_DOWN.latest, "succeeded", "failed", "repeated"],
  every: [...OPEN_CALL_STATUSES],
};

type Rule = (candidate: Candidate & { escalated: boolean }, twins: PastCall[]) => Repeat<PastCall>;

/** Puts the step's identical calls, however long ago they were made, to one of the rules on repeats. */
export async function checkRepeat(
  { change }: Work,
  { call, tool, args }: Case,
  rule: Rule,
  remembersFrom = 0,
): Promise<Repeat<PastCall>> {
  const { delegationId, turn, escalated } = call;
  const [effect, repeatable] = [tool.effect, isRepeatable(tool)];
  const twins = await twinsOf(change.tx, call, args, effect === "read" || repeatable ? TURNED_DOWN : GONE_OR_GOING);
  return rule({ delegationId, turn, escalated, effect, args, repeatable, remembersFrom }, twins);
}
