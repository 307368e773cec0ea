import { expect, test } from "vitest";
import { startWatchbill } from "../support/server";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();

/** A tool that policy approves up to a cumulative 2000, and an agent that makes the refunds that its task lists. */
async function limited(limit: object = {}, policy: object = {}) {
  const tool = await stage.tool("refund", {}, ({ order }) => ({ status: order === "declined" ? 402 : 200 }));
  const limits = [{ name: "cap", tool, sum: "args.amount", per: "run", max: 2000, ...limit }];
  await stage.policy([{ tool, decision: "approve" }]);
  const name = await stage.policy([], { limits, ...policy });
  const save = (changes: object, more: object = {}) =>
    stage.apply({ kind: "Policy", name, limits: [{ ...limits[0], ...changes }], ...more });
  const script = ({ messages, turn }) => {
    const amounts = JSON.parse(messages[0].content)[turn];
    return amounts
      ? {
          calls: amounts.map((amount, index) => refund(tool, amount, amount === 999 ? "declined" : `${turn}.${index}`)),
        }
      : "Done.";
  };
  const agent = await stage.agent(script, { tools: [tool], maxConcurrent: 50 });
  const start = (...turns: unknown[][]) => stage.start({ agent, task: JSON.stringify(turns) });
  return { tool, agent, start, save, paid: () => stage.sent(tool).map(({ amount }) => amount) };
}

/** As if the tool's calls had been made, and its totals taken, that much earlier. */
function ageBy(tool: string, interval: string) {
  return stage.server.sql(
    `WITH calls AS (UPDATE call SET "sentAt" = "sentAt" - $2::interval WHERE tool = $1 RETURNING id),
    uses AS (UPDATE limit_use SET "sentAt" = "sentAt" - $2::interval WHERE "callId" IN (SELECT id FROM calls) RETURNING measure)
    UPDATE limit_total SET since = since - $2::interval WHERE measure IN (SELECT measure FROM uses)`,
    [tool, interval],
  );
}

test("five refunds of 1000 in sequence do not slip under a limit of 2000", async () => {
  const { start, paid } = await limited();
  const id = await start([1000], [1000], [1000], [1000], [1000]);
  expect(await stage.openItems(id)).toMatchObject([
    { reason: expect.stringContaining("3000, above the limit of 2000") },
  ]);
  expect(paid()).toEqual([1000, 1000]);
});

test("nor do five in one reply, and a person may approve past the limit", async () => {
  const { start, paid } = await limited();
  const id = await start([1000, 1000, 1000, 1000, 1000]);
  await stage.reaches(id, "waiting");
  const items = await stage.openItems(id, 3);
  expect(paid()).toEqual([1000, 1000]);
  for (const [index, item] of items.entries())
    await stage.decide(item, { decision: index === 2 ? "approve" : "reject" });
  await stage.reaches(id, "succeeded");
  expect(paid()).toEqual([1000, 1000, 1000]);
});

test("nor do twenty runs at once on two replicas", async () => {
  const other = await startWatchbill({ databaseUrl: stage.server.databaseUrl });
  try {
    const { agent, paid } = await limited({ per: "all", decision: "block" });
    const starts = Array.from({ length: 20 }, (_, index) =>
      (index % 2 ? other : stage.server).api.post("/runs", { agent, task: "[[1000]]" }),
    );
    const ids = (await Promise.all(starts)).map(({ id }) => id);
    const statuses = async () => (await Promise.all(ids.map(stage.run))).map(({ status }) => status);
    const count = async (wanted: string) => (await statuses()).filter((status) => status === wanted).length;
    // A call that found the room only reserved is put before a person. Their word cannot make room.
    await stage.until(async () => (await count("queued")) + (await count("running"))).toBe(0);
    for (const item of (await stage.server.api.get(`/escalations?status=open&agent=${agent}`)).items)
      await stage.decide(item, { decision: "approve" });
    await stage.until(() => count("failed")).toBe(18);
    await stage.until(paid).toEqual([1000, 1000]);
  } finally {
    await other.stop();
  }
});

test("a negative amount makes no room, and a missing one goes to a person", async () => {
  const { start, paid } = await limited();
  await stage.openItems(await start([-5000], [2000], [1]));
  expect(paid()).toEqual([-5000, 2000]);
  expect(await stage.openItems(await start([null]))).toMatchObject([
    { reason: expect.stringContaining("could not be evaluated") },
  ]);
});

test("a held call takes room, an edit changes how much, and a rejection or a refusal by the tool gives it back", async () => {
  const { start, paid } = await limited({ per: "agent" });
  const [big] = await stage.openItems(await start([2500]));
  const second = await start([10]);
  await stage.decide((await stage.openItems(second))[0], { decision: "reject" });
  await stage.decide(big, { decision: "approve", args: { order: "x", amount: 1000 } });
  await stage.reaches(big.runId, "succeeded");

  await stage.reaches(await start([999], [1000]), "succeeded");
  await stage.openItems(await start([1]));
  expect(paid()).toEqual([1000, 999, 1000]);
});

test("an edit cannot pass a limit that blocks", async () => {
  const { tool, start, paid } = await limited({ decision: "block" });
  await stage.policy([{ tool, decision: "escalate" }]);
  const [first] = await stage.openItems(await start([500, 1000]), 2);
  const edit = (amount: number) => stage.decide(first, { decision: "approve", args: { order: "x", amount } });
  expect([(await edit(2001)).status, (await edit(2000)).status]).toEqual([400, 200]);
  await stage.until(paid).toEqual([2000]);
  await stage.decide((await stage.openItems(first.runId))[0], { decision: "approve" });
  await stage.reaches(first.runId, "failed");
  expect(paid()).toEqual([2000]);
});

test("a limit without a sum counts calls, and its window lets old ones go", async () => {
  const { tool, start, paid } = await limited({
    sum: undefined,
    per: "all",
    max: 1,
    windowSeconds: 3600,
    decision: "block",
  });
  await stage.reaches(await start([5]), "succeeded");
  await stage.reaches(await start([6]), "failed");
  await ageBy(tool, "61 minutes");
  await stage.reaches(await start([7]), "succeeded");
  expect(paid()).toEqual([5, 7]);
});

test("an amount that only waits for a person blocks nobody, and a shared limit costs no trust", async () => {
  const { tool, agent, start, paid } = await limited({ per: "all", decision: "block" });
  await stage.policy([{ tool, when: "args.amount == 1990", decision: "escalate" }]);
  const [large] = await stage.openItems(await start([1990]));
  await stage.reaches(await start([20]), "succeeded");
  await stage.decide(large, { decision: "approve" });
  expect((await stage.reaches(large.runId, "failed")).failure.message).toContain("to 2010, above the limit of 2000");
  expect(paid()).toEqual([20]);
  expect((await stage.server.api.get(`/agents/${agent}`)).trust).toMatchObject([{ samples: 1 }]);
});

test("a call that is sent while its limit is off counts from then, and only within the window", async () => {
  const { tool, start, save, paid } = await limited({ per: "all", windowSeconds: 3600 });
  const [held] = await stage.openItems(await start([2500]));
  await save({}, { enabled: false });
  await stage.decide(held, { decision: "approve" });
  await stage.reaches(held.runId, "succeeded");
  await save({});
  const [next] = await stage.openItems(await start([1]));
  expect(next.reason).toContain("to 2501, above");
  await stage.decide(next, { decision: "reject" });
  await ageBy(tool, "61 minutes");
  await stage.reaches(await start([2000]), "succeeded");
  expect(paid()).toEqual([2500, 2000]);
});

test.each([
  ["is saved", { tool: "other" }],
  ["is renamed", { name: "old", per: "all" }],
  ["gets another scope", { name: "daily", per: "run" }],
  ["gets another window", { name: "daily", per: "all", windowSeconds: 60 }],
  ["gets another sum", { sum: "args.amount / 100.0" }],
])("a limit that %s counts what was sent before", async (_, before) => {
  const { tool, start, save, paid } = await limited(before);
  await stage.reaches(await start([1000], [950]), "succeeded");
  await save({ name: "daily", tool, sum: "args.amount", per: "all", max: 1800, windowSeconds: 86400 });
  expect((await stage.openItems(await start([1])))[0].reason).toContain("to 1951, above the limit of 1800");
  expect(paid()).toEqual([1000, 950]);
});

test("cents add up as they do on paper", async () => {
  const { start } = await limited({ max: 0.3 });
  await stage.reaches(await start([0.1], [0.2]), "succeeded");
});

test("a limit in shadow mode is recorded and not applied", async () => {
  const { start } = await limited({ decision: "block" }, { mode: "shadow" });
  const id = await start([5000]);
  await stage.reaches(id, "succeeded");
  expect((await stage.logged(id, "call.judged"))[0].matches).toContainEqual(
    expect.objectContaining({ kind: "limit", shadow: true }),
  );
});

test("a rule sees the agent's scopes and trust, the run's spending and its earlier calls", async () => {
  const [lookup, pay] = [await stage.tool("lookup", { effect: "read" }), await stage.tool("pay")];
  const when = `'money' in agent.scopes && agent.trust == 0.5 && run.tokens >= 15 && run.calls.exists(c, c.tool == '${lookup}' && c.status == 'succeeded' && c.args.order == args.order)`;
  await stage.policy([{ tool: pay, when, decision: "approve" }]);
  const script = replies({ calls: [refund(lookup, 1, "a")] }, { calls: [refund(pay, 1, "a"), refund(pay, 1, "b")] });
  const id = await stage.start({ agent: await stage.agent(script, { tools: [lookup, pay], scopes: ["money"] }) });
  await stage.reaches(id, "waiting");
  expect(stage.sent(pay)).toMatchObject([{ order: "a" }]);
});

test("a rule on dispatch blocks or holds the task before the agent hears of it", async () => {
  const agent = await stage.agent(() => "Done.");
  const mine = `agent.name == '${agent}' && args.task == `;
  await stage.policy([
    { on: "dispatch", when: `${mine}'Secret'`, decision: "block" },
    { on: "dispatch", when: `${mine}'Risky'`, decision: "escalate" },
  ]);
  expect((await stage.reaches(await stage.start({ agent, task: "Secret" }), "failed")).failure.reason).toBe("blocked");

  const [approved, rejected] = [
    await stage.start({ agent, task: "Risky" }),
    await stage.start({ agent, task: "Risky" }),
  ];
  const [item] = await stage.openItems(approved);
  expect(item).toMatchObject({ kind: "approval", call: null, dispatch: { verdict: "escalate" } });
  await stage.decide((await stage.openItems(rejected))[0], { decision: "reject" });
  await stage.reaches(rejected, "failed");
  expect(stage.model.requests(agent)).toEqual([]);
  await stage.decide(item, { decision: "approve" });
  await stage.reaches(approved, "succeeded");
  expect((await stage.server.api.get(`/agents/${agent}`)).trust).toMatchObject([{ samples: 1 }]);
});

test.each([
  [{ rules: [{ name: "r", decision: "block" }] }, "rules.0.tool"],
  [{ rules: [{ name: "r", on: "dispatch", decision: "revise" }] }, "rules.0.decision"],
  [{ rules: [{ name: "r", on: "dispatch", when: "tool.name == 'a'", decision: "block" }] }, "rules.0.when"],
  [{ rules: [{ name: "r", tool: "t", decision: "approve", minApprovals: 2 }] }, "rules.0.minApprovals"],
  [
    { rules: [{ name: "r", tool: "t", decision: "escalate", minApprovals: 2, approvers: ["a@example.com"] }] },
    "rules.0.minApprovals",
  ],
  [{ limits: [{ name: "l", tool: "t", max: 1, sum: "args.amount +" }] }, "limits.0.sum"],
])("the policy %j is refused", async (spec, path) => {
  const { status, body } = await stage.server.api.send("POST", "/apply", {
    resources: [{ kind: "Policy", name: "faulty", ...spec }],
  });
  expect([status, body.message]).toEqual([400, expect.stringContaining(path)]);
});

test("amounts too large to add up do not break the limit for others", async () => {
  const { start } = await limited({ per: "all" });
  await stage.openItems(await start([1e308, 1e308]), 2);
  expect(await stage.openItems(await start([5]))).toMatchObject([{ kind: "approval" }]);
});
