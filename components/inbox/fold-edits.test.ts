import { expect, test } from "vitest";
import type { Escalation } from "@/server/contract/escalations";
import type { RunEvent } from "@/server/contract/events";
import { foldEdits } from "./fold-edits";

const by = { id: "a", name: "Admin" };
const item = (revision: number) => ({ id: "e", revision, call: { proposedArgs: { amount: 5000 } } }) as unknown;
const held = [
  { type: "call.judged", data: { reason: "Large" } },
  { type: "escalation.opened", data: { escalationId: "e" } },
];
const edited = { type: "escalation.edited", data: { escalationId: "e", by, args: { amount: 8000 } } };
const endorsed = { type: "escalation.endorsed", data: { escalationId: "e", by, args: { amount: 4000 } } };
const judgedAgain = { type: "call.judged", data: { reason: "Over the limit" } };

test.each([
  ["came with the last approval", 1, [], { editor: null, byDecider: true, judgedArgs: { amount: 5000 } }],
  ["came with a first approval", 1, [endorsed], { editor: by, byDecider: false, judgedArgs: { amount: 5000 } }],
  ["tripped something new", 1, [edited], { editor: by, byDecider: false, judgedArgs: { amount: 8000 } }],
  ["followed one that tripped something new", 2, [edited], { byDecider: true, judgedArgs: { amount: 8000 } }],
])("an edit that %s", (_name, revision, events, expected) => {
  const log = [...held, ...events, judgedAgain] as RunEvent[];
  expect(foldEdits(item(revision) as Escalation, log)).toMatchObject({ ...expected, heldFor: { reason: "Large" } });
});
