import { expect, test } from "vitest";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();

async function backtest(draft: object, period: object = {}) {
  const { id } = await stage.server.api.post("/backtests", { draft, ...period });
  const read = () => stage.server.api.get(`/backtests/${id}`);
  await stage.until(async () => (await read()).status).not.toBe("running");
  const report = await read();
  expect(report.status).toBe("finished");
  return report;
}

async function runOf(tool: string, amounts: number[], status: string, request: object = {}) {
  const turns = amounts.map((amount, n) => ({ calls: [refund(tool, amount, `order-${n}`)] }));
  const agent = await stage.agent(replies(...turns), { tools: [tool] });
  const id = await stage.start({ agent, ...request });
  await stage.reaches(id, status);
  return { id, agent };
}

test("a draft is compared with the stored policy, on the record alone", async () => {
  const tool = await stage.tool("refund");
  const from = new Date().toISOString();
  const upTo = (max: number) => ({ name: "small", tool, when: `args.amount <= ${max}`, decision: "approve" });
  const name = await stage.policy([upTo(1000)]);
  const paid = await runOf(tool, [100, 600, 700], "succeeded");
  const between = new Date().toISOString();
  const waiting = await runOf(tool, [800, 5000], "waiting");
  const traffic = () => [stage.sent(tool).length, stage.model.requests(paid.agent).length];
  const before = traffic();
  const findings = async (spec: object, period = {}) =>
    (await backtest({ kind: "Policy", name, rules: [upTo(1000)], ...spec }, { from, ...period })).findings;

  expect(await backtest({ kind: "Policy", name, rules: [upTo(1000)] }, { from })).toMatchObject({
    done: 5,
    findings: [],
  });
  expect(await findings({ rules: [upTo(500)], mode: "shadow" })).toMatchObject([
    {
      subject: "call",
      effect: "escalate",
      direction: "more",
      count: 3,
      runs: 2,
      runsSucceeded: 1,
      examples: [{ runId: waiting.id }, { runId: paid.id, summary: expect.stringContaining("600") }],
    },
  ]);
  expect(await findings({ rules: [upTo(500)] }, { to: between })).toMatchObject([{ count: 2 }]);
  expect(await findings({ rules: [upTo(500)] }, { from: between })).toMatchObject([{ count: 1 }]);
  expect(await findings({ rules: [upTo(9000)] })).toMatchObject([{ effect: "escalate", direction: "fewer", count: 1 }]);

  // 100 and 600 fit. 700 does not and so takes nothing, which leaves room for 800 only if runs are counted apart.
  const limit = { name: "cap", tool, sum: "args.amount", max: 1000, decision: "block" };
  expect(await findings({ limits: [limit] })).toMatchObject([{ effect: "block", direction: "more", count: 2 }]);
  expect(await findings({ limits: [{ ...limit, per: "all" }] })).toMatchObject([{ count: 3 }]);
  expect(
    await findings({ limits: [{ ...limit, per: "all", max: 1500, sum: "args.amount == 700 ? 9000 : args.amount" }] }),
  ).toMatchObject([{ count: 2 }]);
  const third = { name: "third", tool, when: "run.calls.map(c, c.args.amount).sum() == 700", decision: "revise" };
  expect(await findings({ rules: [upTo(1000), third] })).toMatchObject([{ effect: "revise", count: 1 }]);
  expect(traffic()).toEqual(before);

  // The record was made under the old version, and that is no difference.
  await stage.apply({ kind: "Policy", name, rules: [upTo(500)] });
  expect(await findings({ rules: [upTo(500)] })).toEqual([]);
});

test("dispatch rules are replayed, except those that read what was not recorded", async () => {
  const from = new Date().toISOString();
  const { id } = await runOf(await stage.allowedTool("refund"), [], "succeeded", { task: "Wire the money" });
  const rules = [
    {
      name: "wires",
      on: "dispatch",
      when: "args.task.contains('Wire') && chain == [agent.name]",
      decision: "escalate",
    },
    { name: "shaky", on: "dispatch", when: "agent.trust < 0.9", decision: "block" },
  ];
  const { findings, caveats } = await backtest({ kind: "Policy", name: "new", rules }, { from });
  expect(findings).toMatchObject([{ subject: "dispatch", effect: "escalate", count: 1, examples: [{ runId: id }] }]);
  expect(caveats.join()).toContain("Not replayed: shaky");
});

test("thresholds are replayed from the readings and calls of the runs that used them", async () => {
  const tool = await stage.tool("look", { effect: "read" }, () => ({ body: "same" }));
  const name = await stage.thresholds({});
  const agent = await stage.agent(replies({ calls: [{ tool }] }, { calls: [{ tool }] }), { tools: [tool] });
  await stage.reaches(await stage.start({ agent }), "succeeded");
  const id = await stage.start({ agent, thresholds: name });
  await stage.reaches(id, "succeeded");

  expect(await backtest({ kind: "Thresholds", name })).toMatchObject({ done: 1, findings: [] });
  const tight = {
    maxRepeats: 2,
    maxTokens: 1,
    maxIdleSeconds: 0.0001,
    maxSeconds: 100,
    qualityMin: 1,
    maxRedirects: 0,
  };
  const { findings, caveats } = await backtest({ kind: "Thresholds", name, ...tight });
  expect(findings.map(({ effect }) => effect).sort()).toEqual(["maxIdleSeconds", "maxRepeats", "maxTokens"]);
  expect(findings[0]).toMatchObject({ direction: "more", count: 1, runsSucceeded: 1, examples: [{ runId: id }] });
  expect(caveats.join()).toContain("maxRedirects");

  await stage.apply({ kind: "Thresholds", name, maxRepeats: 2 });
  expect((await backtest({ kind: "Thresholds", name })).findings).toMatchObject([{ direction: "fewer" }]);
});

test("a bad draft or period is refused, a lost backtest is begun again, and a deleted one is gone", async () => {
  const { send, get } = stage.server.api;
  const draft = { kind: "Policy", name: "new" };
  const rules = [{ name: "r", tool: "*", when: "args.", decision: "block" }];
  expect((await send("POST", "/backtests", { draft: { ...draft, rules } })).status).toBe(400);
  expect((await send("POST", "/backtests", { draft, from: "2999-01-01T00:00:00Z" })).status).toBe(400);
  const { id } = await backtest(draft);
  const order = { draft: { ...draft, enabled: true, rules: [], limits: [] }, period: { from: 0, to: 1 }, revision: 0 };
  await stage.server.sql("UPDATE backtest SET status = 'running', request = $1 WHERE id = $2", [order, id]);
  await stage.until(async () => (await get(`/backtests/${id}`)).status).toBe("finished");
  await send("DELETE", `/backtests/${id}`);
  expect((await send("GET", `/backtests/${id}`)).status).toBe(404);
});
