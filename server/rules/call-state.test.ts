import fc from "fast-check";
import { expect, test } from "vitest";
import { CALL_STATUSES, isOpenCall } from "@/server/contract/calls";
import type { Effect } from "@/server/contract/tool";
import { type CallRecord, limitStanding, mayHaveHappened, waitsForPerson } from "./call";
import { accepts, type CallEvent, transition } from "./call-state";
import { repeatOnProposal, repeatOnSending, twinsNeeded } from "./repeats";

const BY_PERSON = ["approve", "edit", "confirm", "resend", "dismiss"];

function newCall(seq: number, effect: Effect, amount: number, externalKey: string | null): CallRecord {
  const args = { amount };
  return {
    id: `call${seq}`,
    delegationId: "d",
    turn: externalKey ? null : seq,
    seq,
    tool: "pay",
    effect,
    proposedArgs: args,
    args,
    status: "proposed",
    escalated: false,
    comment: null,
    attempts: 0,
    externalKey,
    outlived: false,
    blameless: false,
    result: null,
  };
}

const effects = fc.constantFrom<Effect>("write", "write", "idempotent", "read");
const cause = "a cause";

/** `send` takes the call's own effect, and an answer's `attempt` counts back from its latest. */
const happenings = fc.oneof(
  { weight: 4, arbitrary: fc.constant({ type: "send" }) },
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constant("answer"), back: fc.constantFrom(0, 0, 0, 1), ok: fc.boolean() }),
  },
  {
    weight: 2,
    arbitrary: fc.constantFrom({ type: "lose", cause }, { type: "approve", comment: null }, { type: "resend" }),
  },
  {
    weight: 3,
    arbitrary: fc.constantFrom<object>(
      { type: "hold" },
      { type: "defer", behindCallId: "other" },
      { type: "doubt", cause },
      { type: "abandon", cause },
      { type: "confirm", result: "done" },
      { type: "dismiss", comment: "" },
      { type: "edit", args: { amount: 0 } },
      { type: "refuse", refusal: "rejected", message: "no" },
      { type: "refuse", refusal: "blocked", message: "no" },
    ),
  },
);

function eventFor(call: CallRecord, { back = 0, ...happening }): CallEvent {
  return { ...happening, effect: call.effect, attempt: call.attempts - back, text: "an answer" } as CallEvent;
}

function apply(call: CallRecord, event: CallEvent) {
  const { patch, events } = transition(call, event);
  Object.assign(call, patch);
  return events;
}

test("whatever happens to a call, it is not sent unasked, lost or reopened", () => {
  const reached = new Set<string>();
  const property = fc.property(
    effects,
    fc.boolean(),
    fc.array(happenings, { maxLength: 40, size: "max" }),
    (effect, isExternal, list) => {
      const call = newCall(1, effect, 1, isExternal ? "key" : null);
      let resends = 0;
      for (const happening of list) {
        const [before, event] = [{ ...call }, eventFor(call, happening)];
        if (!accepts(call, event.type)) continue;
        const logged = apply(call, event).map(({ type }) => type);
        reached.add(call.status);
        if (event.type === "resend") resends++;

        // Only proof that it happened reopens a call that a person gave up, and never in a model's conversation.
        const isProof =
          event.type === "answer" && event.ok && (before.outlived || isExternal) && before.status !== "failed";
        if (!isOpenCall(before.status))
          expect(call).toEqual(
            isProof && call.status !== before.status ? { ...before, status: "succeeded", result: event.text } : before,
          );
        expect(call.attempts).toBeLessThanOrEqual((effect === "write" ? 1 : 3) + resends);
        expect(logged.includes("call.started")).toBe(call.attempts > before.attempts);
        if (call.attempts > before.attempts) expect(waitsForPerson(before) || before.outlived).toBe(false);
        if (waitsForPerson(before) && call.status === "approved") expect(BY_PERSON).toContain(event.type);
        if (before.attempts > 0) expect(call.args).toEqual(before.args);
        expect(call.result === null).toBe(isOpenCall(call.status));
        // An effect that may have happened is closed only by its answer or a person's word, and counts until then.
        if (effect !== "read" && mayHaveHappened(before) && isOpenCall(before.status)) {
          const isSettled = event.type === "answer" || BY_PERSON.includes(event.type) || call.status === "rejected";
          if (!isSettled) expect([isOpenCall(call.status), limitStanding(call)]).toEqual([true, "sent"]);
        }
        if (call.outlived && isOpenCall(call.status)) expect(["running", "unknown"]).toContain(call.status);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
  const reachedElsewhere = ["delegated", "invalid", "disabled", "revise", "expired", "repeated", "withdrawn"];
  expect([...reached, ...reachedElsewhere].sort()).toEqual(CALL_STATUSES.toSorted());
});

test("an event that the table does not allow is a fault, and not ignored", () => {
  expect(() => transition(newCall(1, "write", 1, null), { type: "resend" })).toThrow('cannot take "resend"');
});

const sameArgs = (a: CallRecord["args"], b: CallRecord["args"]) => a?.amount === b?.amount;

/** As much of the history as the store returns. */
function asStored(call: CallRecord, twins: CallRecord[]): CallRecord[] {
  const { latest, every } = twinsNeeded({ effect: call.effect, repeatable: false });
  const unedited = twins.filter(({ args, proposedArgs }) => args === proposedArgs);
  const last = latest.map((wanted) =>
    unedited.findLast((twin) => twin.status === wanted && (wanted !== "failed" || mayHaveHappened(twin))),
  );
  return twins.filter((twin) => twin.args !== twin.proposedArgs || every.includes(twin.status) || last.includes(twin));
}

const steps = fc.oneof(
  {
    weight: 2,
    arbitrary: fc.record({
      amount: fc.nat(1),
      times: fc.constantFrom(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 10, 105),
    }),
  },
  { weight: 5, arbitrary: fc.record({ which: fc.nat(3), happening: happenings }) },
);

test("however long the history, a write goes out again only when a person was shown that it is a repeat", () => {
  const seen = { longest: 0, knowingRepeats: 0 };
  const property = fc.property(fc.boolean(), fc.array(steps, { maxLength: 50, size: "max" }), (isExternal, list) => {
    const calls: CallRecord[] = [];
    const shown = new Map<CallRecord, string>();

    /** What the gate does with a rule's answer. True when the call may go on. */
    function passes(call: CallRecord, rule: typeof repeatOnSending): boolean {
      const twins = calls.filter(
        (other) => other !== call && [other.args, other.proposedArgs].some((args) => sameArgs(args, call.args)),
      );
      const candidate = { ...call, args: call.args ?? {}, repeatable: false, remembersFrom: 0 };
      const repeat = rule(candidate, asStored(call, twins));
      if (repeat.type !== rule(candidate, twins).type)
        throw new Error("The stored part of the history gives another answer.");
      if (repeat.type === "refuse") apply(call, { type: "refuse", refusal: "repeated", message: repeat.message });
      if (repeat.type !== "ask") return repeat.type === "new";
      if (call.status === "approved" && shown.get(call) === repeat.earlier.id) return true;
      shown.set(call, repeat.earlier.id);
      apply(call, { type: "hold" });
      return false;
    }

    for (const step of list) {
      if ("amount" in step) {
        for (let count = 0; count < step.times; count++) {
          const call = newCall(calls.length + 1, "write", step.amount, isExternal ? "key" : null);
          calls.push(call);
          passes(call, repeatOnProposal);
        }
        continue;
      }
      const open = calls.filter(({ status }) => isOpenCall(status));
      const call = open[step.which % open.length];
      const event = call && eventFor(call, step.happening);
      if (!event || !accepts(call, event.type)) continue;
      if (event.type === "send" && call.attempts === 0) {
        if (!passes(call, repeatOnSending)) continue;
        const isRepeat = calls.some(
          (other) => sameArgs(other.args, call.args) && (other.status === "succeeded" || mayHaveHappened(other)),
        );
        if (isRepeat) expect([call.status, shown.has(call)]).toEqual(["approved", true]);
        seen.knowingRepeats += Number(isRepeat);
      }
      apply(call, event);
    }
    seen.longest = Math.max(seen.longest, calls.length);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect(seen.longest).toBeGreaterThan(300);
  expect(seen.knowingRepeats).toBeGreaterThan(0);
});
