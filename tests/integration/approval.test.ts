import { expect, test } from "vitest";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();

async function heldRefund(...later: ((tool: string) => object)[]) {
  const tool = await stage.refundTool();
  const script = replies(
    { text: "I will refund it.", calls: [refund(tool, 5000)] },
    ...later.map((reply) => reply(tool)),
  );
  const agent = await stage.agent(script, { tools: [tool] });
  const id = await stage.start({ agent, task: "Refund order 1042" });
  const [item] = await stage.openItems(id);
  return { tool, agent, id, item };
}

test("an item carries what is needed to decide, and nothing runs while it is open", async () => {
  const { tool, agent, id, item } = await heldRefund();
  await stage.reaches(id, "waiting");
  expect(item).toMatchObject({
    runId: id,
    kind: "approval",
    reason: "Above the limit",
    agent,
    task: "Refund order 1042",
    lastOutput: "I will refund it.",
    allowed: ["approve", "reject"],
    call: { tool, args: { order: "1042", amount: 5000 }, judgement: { match: { rule: "large", policyVersion: 1 } } },
  });
  expect(stage.sent(tool)).toEqual([]);
});

test("what runs is the stored call, without asking the model again, and an approval is good once", async () => {
  const { tool, agent, id, item } = await heldRefund((tool) => ({ calls: [refund(tool, 5000, "1043")] }));
  await stage.decide(item, { decision: "approve" });
  const [second] = await stage.openItems(id);
  expect(second.id).not.toBe(item.id);
  expect(stage.tools.calls(tool)).toMatchObject([{ args: { order: "1042", amount: 5000 }, key: item.call.id }]);
  expect(stage.model.requests(agent).map(({ turn }) => turn)).toEqual([0, 1]);
});

test("three held calls are three items, each decided on its own and in any order", async () => {
  const tool = await stage.refundTool(({ order }) => ({ body: `refunded ${order}` }));
  const calls = ["a", "b", "c"].map((order) => refund(tool, 5000, order));
  const agent = await stage.agent(replies({ calls }), { tools: [tool] });
  const id = await stage.start({ agent });
  const [a, b, c] = await stage.openItems(id, 3);

  await stage.decide(c, { decision: "approve" });
  await stage.until(() => stage.sent(tool)).toEqual([{ order: "c", amount: 5000 }]);
  await stage.decide(a, { decision: "reject" });
  await stage.decide(b, { decision: "approve" });

  await stage.reaches(id, "succeeded");
  expect(stage.sent(tool).map(({ order }) => order)).toEqual(["c", "b"]);
  expect(stage.told(agent)).toEqual([expect.stringContaining("rejected"), "refunded b", "refunded c"]);
});

test("of many who decide at once one wins, and the others learn who", async () => {
  const { tool, id, item } = await heldRefund();
  const answers = await Promise.all(Array.from({ length: 50 }, () => stage.decide(item, { decision: "approve" })));
  const [winner, ...others] = answers.toSorted((a, b) => a.status - b.status);
  expect(winner.status).toBe(200);
  for (const { status, body } of others) {
    expect([status, body.message]).toEqual([
      409,
      expect.stringContaining(`${winner.body.decision.by.name} already approved`),
    ]);
  }
  await stage.reaches(id, "succeeded");
  expect(stage.sent(tool)).toHaveLength(1);
});

test.each([
  [{ order: "1042", amount: "800" }, "args.amount: must be number"],
  [{ amount: 800 }, "args.order: is required"],
  [{ order: "1042", amount: 200_000 }, "Far too much"],
  [{ order: "1042", amount: 666 }, "Pick another amount"],
])("the edit %j is refused and leaves the item open", async (args, message) => {
  const { tool, id, item } = await heldRefund();
  const { status, body } = await stage.decide(item, { decision: "approve", args });
  expect([status, body.message]).toEqual([400, expect.stringContaining(message)]);
  expect(await stage.openItems(id)).toEqual([item]);
  expect(await stage.logged(id, "escalation.decided")).toEqual([]);
  expect(stage.sent(tool)).toEqual([]);
});

test("a decision that its kind of item does not take is refused", async () => {
  const { item } = await heldRefund();
  expect((await stage.decide(item, { decision: "retry" })).status).toBe(400);
  expect((await stage.decide(item, { decision: "reject", args: { amount: 1 } })).body.message).toContain("args");
  expect((await stage.decide(item, { decision: "approve", output: "x" })).body.message).toContain("output");
});

test("an edit that policy would still escalate runs on the approval", async () => {
  const { tool, id, item } = await heldRefund();
  await stage.decide(item, { decision: "approve", args: { order: "1042", amount: 3000 } });
  await stage.reaches(id, "succeeded");
  expect(stage.sent(tool)).toEqual([{ order: "1042", amount: 3000 }]);
});

test("after an edit the agent is told what ran, and neither version can be proposed again", async () => {
  const { tool, agent, id, item } = await heldRefund(
    (tool) => ({ calls: [{ tool, args: { amount: 5000, order: "1042" } }] }),
    (tool) => ({ calls: [refund(tool, 800)] }),
  );
  await stage.decide(item, { decision: "approve", args: { order: "1042", amount: 800 }, comment: "Only the lamp" });
  await stage.reaches(id, "succeeded");

  expect(stage.sent(tool)).toEqual([{ order: "1042", amount: 800 }]);
  const [edited, ...repeats] = stage.told(agent);
  expect(edited).toMatch(/"amount":800.*Only the lamp/s);
  expect(repeats).toEqual([expect.stringMatching(/^Not run:.*800/), expect.stringMatching(/^Not run:.*800/)]);
  expect(await stage.allItems(id)).toHaveLength(1);
});

test("a rejection reaches the agent as a refusal, and the same call makes no new item", async () => {
  const { tool, agent, id, item } = await heldRefund((tool) => ({ calls: [refund(tool, 5000)] }));
  await stage.decide(item, { decision: "reject", comment: "Outside the window" });
  await stage.reaches(id, "succeeded");
  const refusal = expect.stringMatching(/^Not run:.*Outside the window/s);
  expect(stage.told(agent)).toEqual([refusal, refusal]);
  expect(await stage.allItems(id)).toMatchObject([{ status: "rejected" }]);
  expect(stage.sent(tool)).toEqual([]);
});

test.each([
  ["edited", { decision: "approve", args: { order: "1042", amount: 800 } }, 0],
  ["rejected", { decision: "reject" }, 0],
  ["approved", { decision: "approve" }, 1],
  ["approved with the same arguments", { decision: "approve", args: { amount: 5000, order: "1042" } }, 1],
])("an email behind a refund that is then %s waits for it, while a read goes ahead", async (_, decision, emails) => {
  const tool = await stage.refundTool();
  const email = await stage.allowedTool("email");
  const lookup = await stage.tool("lookup", { effect: "read" });
  const calls = [refund(tool, 5000), { tool: email, args: { text: "We refunded 5000" } }, { tool: lookup }];
  const agent = await stage.agent(replies({ calls }), { tools: [tool, email, lookup] });
  const id = await stage.start({ agent });
  await stage.reaches(id, "waiting");
  expect([stage.sent(email).length, stage.sent(lookup).length]).toEqual([0, 1]);

  await stage.decide((await stage.openItems(id))[0], decision);
  await stage.reaches(id, "succeeded");
  expect([stage.sent(email).length, stage.sent(lookup).length]).toEqual([emails, 1]);
  expect(stage.told(agent)[1].startsWith("Not run:")).toBe(emails === 0);
});

test("an email behind an approved refund that then fails is not sent", async () => {
  const tool = await stage.refundTool(() => ({ status: 422, body: "Card closed" }));
  const email = await stage.allowedTool("email");
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000), { tool: email }] }), { tools: [tool, email] });
  const id = await stage.start({ agent });
  await stage.decide((await stage.openItems(id))[0], { decision: "approve" });
  await stage.reaches(id, "succeeded");
  expect(stage.sent(email)).toEqual([]);
});

test("a rule tightened while the item waited beats the approval", async () => {
  const { tool, id, item } = await heldRefund();
  await stage.policy([{ tool, decision: "block", reason: "Refunds are frozen" }]);
  await stage.decide(item, { decision: "approve" });
  const run = await stage.reaches(id, "failed");
  expect(run.failure).toMatchObject({ reason: "blocked", message: expect.stringContaining("Refunds are frozen") });
  expect(stage.sent(tool)).toEqual([]);
});

test("a GET decides nothing", async () => {
  const { id, item } = await heldRefund();
  const { status } = await stage.server.api.send("GET", `/escalations/${item.id}/decision?decision=approve`);
  expect(status).toBeGreaterThanOrEqual(400);
  expect(await stage.openItems(id)).toEqual([item]);
});

test("expiry denies, visibly, and a late approval gets 409", async () => {
  const tool = await stage.tool("pay");
  await stage.policy([{ tool, decision: "escalate", expiresInSeconds: 0.2 }]);
  const agent = await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] });
  const id = await stage.start({ agent });
  await stage.reaches(id, "succeeded");

  const [item] = await stage.allItems(id);
  expect(item.status).toBe("expired");
  expect(await stage.logged(id, "escalation.expired")).toEqual([{ escalationId: item.id }]);
  expect(stage.told(agent)).toEqual([expect.stringMatching(/^Not run:.*deadline/)]);
  expect((await stage.decide(item, { decision: "approve" })).status).toBe(409);
  expect(stage.sent(tool)).toEqual([]);
});

test("an approval after the deadline gets 409 even before its timer has fired", async () => {
  const { tool, id, item } = await heldRefund();
  await stage.server.sql(`UPDATE escalation SET "expiresAt" = now() - interval '1 second' WHERE id = $1`, [item.id]);
  expect((await stage.decide(item, { decision: "approve" })).status).toBe(409);
  await stage.reaches(id, "succeeded");
  expect(stage.sent(tool)).toEqual([]);
});
