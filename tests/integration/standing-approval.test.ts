import fc from "fast-check";
import { expect, test } from "vitest";
import { hasEnded } from "@/server/contract/runs";
import { REFUND_SCHEMA, refund, useStage } from "../support/stage";

const stage = useStage();

const who = fc.nat(2);
const item = fc.nat(5);
const act = fc.oneof(
  { weight: 8, arbitrary: fc.record({ type: fc.constant("approve"), who, item }) },
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constant("edit"), who, item, amount: fc.constantFrom(300, 700, 2500, 200_000) }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("reject"), who, item }) },
  { weight: 1, arbitrary: fc.record({ type: fc.constant("expire"), item }) },
);

/** Replies of one to three refunds; bursts of acts, each burst at once; and the burst that a cancel joins, if any. */
const scenario = fc.record({
  turns: fc.array(fc.array(fc.constantFrom(500, 2000, 5000), { minLength: 1, maxLength: 3 }), {
    minLength: 1,
    maxLength: 2,
  }),
  bursts: fc.array(fc.array(act, { minLength: 1, maxLength: 4 }), { minLength: 3, maxLength: 8, size: "max" }),
  cancelAt: fc.nat(16),
});

test("under any order of proposals, edits, decisions, expiry and cancel, only what stands approved runs", async () => {
  const people = [await stage.person("approver"), await stage.person("approver"), await stage.person("approver")];
  const tool = await stage.tool("refund", { inputSchema: REFUND_SCHEMA });
  await stage.policy([
    { tool, decision: "escalate" },
    { tool, when: "args.amount > 1000", decision: "escalate", minApprovals: 2 },
    { tool, when: "args.amount > 100000", decision: "block" },
  ]);
  const script = ({ turn, messages }) => {
    const amounts = JSON.parse(messages[0].content)[turn];
    return amounts ? { calls: amounts.map((amount, index) => refund(tool, amount, `${turn}.${index}`)) } : "Done.";
  };
  const agent = await stage.agent(script, { tools: [tool] });
  const thresholds = await stage.thresholds({ trust: { enabled: false } });
  const seen = { ran: 0, ranEdited: 0, keptBack: 0 };

  const property = fc.asyncProperty(scenario, async ({ turns, bursts, cancelAt }) => {
    const sentBefore = stage.tools.calls(tool).length;
    const id = await stage.start({ agent, thresholds, task: JSON.stringify(turns) });
    const settled = () => stage.until(async () => (await stage.run(id)).status).not.toMatch(/queued|running/);
    // What each person was told that they had approved. It is kept here, apart from the server's own record.
    const accepted = [];

    async function perform(step, items) {
      const target = items[step.item % items.length];
      if (step.type === "expire") {
        return stage.server.sql(`UPDATE escalation SET "expiresAt" = now() - interval '1 second' WHERE id = $1`, [
          target.id,
        ]);
      }
      const args = step.type === "edit" ? { ...target.call.args, amount: step.amount } : undefined;
      const decision = step.type === "reject" ? "reject" : "approve";
      const { status, body } = await people[step.who].decide(target, { decision, args, revision: target.revision });
      expect([200, 400, 409]).toContain(status);
      if (status === 200)
        accepted.push({
          key: target.call.id,
          who: step.who,
          decision,
          revision: body.revision,
          args: args ?? target.call.args,
        });
    }

    for (const [index, burst] of bursts.entries()) {
      await settled();
      const items = await stage.allItems(id);
      const cancel = index === cancelAt && stage.signal(id, { type: "cancel" });
      await Promise.all([cancel, ...burst.map((step) => perform(step, items))]);
    }
    await settled();
    if (!hasEnded((await stage.run(id)).status)) await stage.signal(id, { type: "cancel" });

    const items = await stage.allItems(id);
    const sent = stage.tools.calls(tool).slice(sentBefore);
    expect(new Set(sent.map(({ key }) => key)).size).toBe(sent.length);
    for (const { key, args } of sent) {
      const { status, call } = items.find((candidate) => candidate.call.id === key);
      const decisions = accepted.filter((entry) => entry.key === key);
      const standing = decisions.filter(
        ({ revision }) => revision === Math.max(...decisions.map((entry) => entry.revision)),
      );
      expect(status).toBe("approved");
      for (const entry of standing) expect(entry).toMatchObject({ decision: "approve", args });
      expect(new Set(standing.map((entry) => entry.who)).size).toBeGreaterThanOrEqual(
        Math.max(args.amount, call.proposedArgs.amount) > 1000 ? 2 : 1,
      );
      expect(args.amount).toBeLessThanOrEqual(100_000);
      seen.ran++;
      if (args.amount !== call.proposedArgs.amount) seen.ranEdited++;
    }
    seen.keptBack += items.length - sent.length;
  });
  await fc.assert(property, { seed: 5, numRuns: 25, endOnFailure: true });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});
