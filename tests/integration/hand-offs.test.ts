import { expect, test } from "vitest";
import { latch, replies, useStage } from "../support/stage";

const stage = useStage();

const handOn = (capability: string, ...tasks: string[]) => ({
  calls: tasks.map((task) => ({ tool: "delegate", args: { capability, task } })),
});

function lead(capability: string, tasks = ["Your part"], spec = {}) {
  return stage.agent(replies(handOn(capability, ...tasks)), { delegatesTo: [capability], ...spec });
}

test("work handed on runs side by side, frees the parent's slot, and comes back as the call's result", async () => {
  const both = latch();
  let arrived = 0;
  const { capability, agents } = await stage.team([
    async ({ lastText }) => {
      if (++arrived === 2) both.open();
      await both.opened;
      return `Did ${lastText}`;
    },
  ]);
  const parent = await lead(capability, ["A", "B"]);
  const run = await stage.reaches(await stage.start({ agent: parent }), "succeeded");

  expect(stage.told(parent)).toEqual(["Did A", "Did B"]);
  const child = { agent: agents[0], capability, parentId: run.delegations[0].id, outcome: "succeeded" };
  expect(run.delegations).toMatchObject([{ parentId: null }, child, child]);
  expect(run.usage.outputTokens).toBe(20);
});

test("an agent can hand on only what its manifest lists", async () => {
  const [mine, other] = [await stage.team([() => "Done."]), await stage.team([() => "Done."])];
  const agent = await stage.agent(replies(handOn(other.capability, "x")), { delegatesTo: [mine.capability] });
  expect((await stage.reaches(await stage.start({ agent }), "succeeded")).delegations).toHaveLength(1);
  expect(stage.told(agent)).toEqual([expect.stringContaining("args.capability")]);
});

test("agents that hand a task back and forth trip the cycle rule, and what was done is kept", async () => {
  const [ping, pong] = [stage.unique("ping"), stage.unique("pong")];
  const first = await stage.agent(replies(handOn(pong, "Yours")), {
    capabilities: [{ name: ping }],
    delegatesTo: [pong],
  });
  await stage.agent(replies(handOn(ping, "No, yours"), "Half an answer"), {
    capabilities: [{ name: pong }],
    delegatesTo: [ping],
  });
  const run = await stage.reaches(await stage.start({ agent: first }), "succeeded");
  expect(run.interventions).toMatchObject([{ reason: "cycle", action: "refuse" }]);
  expect([run.delegations.length, stage.told(first)]).toEqual([2, ["Half an answer"]]);
});

test("a chain stops at its depth limit", async () => {
  const last = await stage.team([() => "Done."]);
  const middle = await stage.team([replies(handOn(last.capability, "On"))], { delegatesTo: [last.capability] });
  const id = await stage.start({
    agent: await lead(middle.capability),
    thresholds: await stage.thresholds({ maxDepth: 1 }),
  });
  expect((await stage.reaches(id, "succeeded")).interventions).toMatchObject([
    { reason: "depth_exceeded", observed: 2, threshold: 1 },
  ]);
  expect(stage.model.requests(last.agents[0])).toEqual([]);
});

test("handing work on does not get round a block", async () => {
  const tool = await stage.allowedTool("pay");
  const { capability } = await stage.team([replies({ calls: [{ tool }] })], { tools: [tool] });
  const intern = await lead(capability);
  await stage.policy([{ tool, when: `agent.name == '${intern}'`, decision: "block" }]);

  const run = await stage.reaches(await stage.start({ agent: intern }), "failed");
  expect(run.delegations.map(({ failure }) => failure.reason)).toEqual(["blocked", "blocked"]);
  expect(stage.sent(tool)).toEqual([]);
  await stage.reaches(await stage.start({ capability }), "succeeded");
  expect(stage.sent(tool)).toHaveLength(1);
});

test("policy and the inbox see the whole chain, and a rejection holds further down it", async () => {
  const tool = await stage.allowedTool("pay");
  const { capability, agents } = await stage.team([replies({ calls: [{ tool }] })], { tools: [tool] });
  const parent = await stage.agent(replies(handOn(capability, "Pay"), handOn(capability, "Pay, I said")), {
    delegatesTo: [capability],
  });
  await stage.policy([{ tool, when: `'${parent}' in chain`, decision: "escalate" }]);
  const id = await stage.start({ agent: parent });
  const [item] = await stage.openItems(id);
  expect(item.chain).toEqual([parent, agents[0]]);
  await stage.decide(item, { decision: "reject" });
  await stage.reaches(id, "succeeded");
  expect([stage.sent(tool).length, (await stage.allItems(id)).length]).toEqual([0, 1]);
});

test("cancel closes every descendant's request and voids its items", async () => {
  const tool = await stage.tool("pay");
  const leaf = await stage.team([({ lastText }) => (lastText === "Pay" ? { calls: [{ tool }] } : { hang: true })], {
    tools: [tool],
  });
  const middle = await stage.team([replies(handOn(leaf.capability, "Pay", "Think"))], {
    delegatesTo: [leaf.capability],
  });
  const id = await stage.start({ agent: await lead(middle.capability) });
  await stage.openItems(id);
  await stage.until(() => stage.model.requests(leaf.agents[0])).toHaveLength(2);

  const { body } = await stage.signal(id, { type: "cancel" });
  expect(body.delegations.map(({ outcome }) => outcome)).toEqual(Array(4).fill("cancelled"));
  await stage.until(() => stage.model.requests(leaf.agents[0]).every(({ closed }) => closed)).toBe(true);
  expect(await stage.allItems(id)).toMatchObject([{ status: "void" }]);
});

test("redirecting a parent cancels the work that it handed on", async () => {
  const { capability, agents } = await stage.team([() => ({ hang: true })]);
  const id = await stage.start({ agent: await lead(capability) });
  await stage.until(() => stage.model.requests(agents[0])).toHaveLength(1);
  const redirect = { type: "redirect", agent: await stage.agent(() => "Done.") };
  expect((await stage.signal(id, redirect)).body.message).toContain("delegationId");
  await stage.signal(id, { ...redirect, delegationId: (await stage.run(id)).delegations[0].id });
  const run = await stage.reaches(id, "succeeded");
  expect(run.delegations.map(({ outcome }) => outcome)).toEqual(["redirected", "cancelled", "succeeded"]);
  await stage.until(() => stage.model.requests(agents[0])[0].closed).toBe(true);
});

test("a fan-out cannot overshoot its budget by starting everything at once", async () => {
  const { capability, agents } = await stage.team(
    [() => ({ text: "x".repeat(1200), usage: { input: 20, output: 300 } })],
    { maxConcurrent: 50, blackboard: false },
  );
  const parent = await lead(
    capability,
    Array.from({ length: 20 }, (_, index) => `Part ${index}`),
  );
  const id = await stage.start({
    agent: parent,
    budget: { tokens: 2000 },
    thresholds: await stage.thresholds({ maxTokens: 400, driftMax: 1 }),
  });
  const run = await stage.reaches(id, "failed");

  expect(run.failure.reason).toBe("budget_exceeded");
  expect(run.delegations.filter(({ outcome }) => outcome === "succeeded")).toHaveLength(6);
  // The one reply that was cut off arrived in a single chunk, so it is counted whole.
  expect(stage.model.requests(agents[0]).length).toBeLessThanOrEqual(7);
  expect((await stage.server.api.get(`/agents/${agents[0]}`)).trust).toMatchObject([{ samples: 6 }]);
});

test("policy can judge the hand-off itself", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  await stage.policy([{ tool: "delegate", when: `args.capability == '${capability}'`, decision: "block" }]);
  await stage.reaches(await stage.start({ agent: await lead(capability) }), "failed");
  expect(stage.model.requests(agents[0])).toEqual([]);
});

test("a block higher in the chain that cannot be evaluated goes to a person", async () => {
  const tool = await stage.allowedTool("pay");
  const { capability } = await stage.team([replies({ calls: [{ tool, args: { amount: "5000" } }] })], {
    tools: [tool],
  });
  const parent = await lead(capability);
  await stage.policy([{ tool, when: `agent.name == '${parent}' && args.amount > 100`, decision: "block" }]);
  await stage.openItems(await stage.start({ agent: parent }));
  expect(stage.sent(tool)).toEqual([]);
});

test("an email behind a hand-off does not go out when a person changed what was handed on", async () => {
  const [tool, email] = [await stage.tool("pay"), await stage.allowedTool("email")];
  const { capability } = await stage.team([replies({ calls: [{ tool, args: { amount: 5000 } }] })], { tools: [tool] });
  const calls = [...handOn(capability, "Pay 5000").calls, { tool: email }];
  const id = await stage.start({
    agent: await stage.agent(replies({ calls }), { delegatesTo: [capability], tools: [email] }),
  });
  await stage.decide((await stage.openItems(id))[0], { decision: "approve", args: { amount: 800 } });
  await stage.reaches(id, "succeeded");
  expect(stage.sent(email)).toEqual([]);
});

test("two agents on one task cannot both make the same write", async () => {
  const both = latch();
  let arrived = 0;
  const slow = await stage.tool("slow", { effect: "read" }, () => {
    if (++arrived === 2) both.open();
    return both.opened.then(() => ({}));
  });
  const pay = await stage.allowedTool("pay");
  const { capability } = await stage.team([replies({ calls: [{ tool: slow }, { tool: pay }] })], {
    tools: [slow, pay],
  });
  await stage.reaches(await stage.start({ agent: await lead(capability, ["A", "B"]) }), "succeeded");
  expect(stage.sent(pay)).toHaveLength(1);
});
