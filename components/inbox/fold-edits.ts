import type { Actor } from "@/server/contract/access";
import type { Escalation } from "@/server/contract/escalations";
import type { RunEvent } from "@/server/contract/events";
import type { Judgement } from "@/server/contract/policy";
import type { JsonObject } from "@/server/contract/values";

export type Edits = {
  /** Who last changed the arguments and left the item open. */
  editor: Actor | null;
  /** The last edit came with the approval that closed the item. */
  byDecider: boolean;
  /** What the call was held for, before any edit. */
  heldFor: Judgement | null;
  /** The arguments that the item's judgement is about. */
  judgedArgs: JsonObject;
};

/** The story of an item's edits, from the events of its call. */
export function foldEdits({ id, revision, call }: Escalation, events: RunEvent[]): Edits {
  const edits: Edits = { editor: null, byDecider: false, heldFor: null, judgedArgs: call?.proposedArgs ?? {} };
  let [judgement, count]: [Judgement | null, number] = [null, 0];
  for (const { type, data } of events) {
    if (type === "call.judged") judgement = data;
    if (!("escalationId" in data) || data.escalationId !== id) continue;
    if (type === "escalation.opened") edits.heldFor = judgement;
    if (type === "escalation.edited") edits.judgedArgs = data.args;
    if ((type === "escalation.edited" || type === "escalation.endorsed") && data.args) {
      edits.editor = data.by;
      count++;
    }
  }
  return { ...edits, byDecider: count < revision };
}
