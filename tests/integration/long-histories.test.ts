import { expect, test } from "vitest";
import { LIMITS } from "@/server/contract/limits";
import { outsideAgent } from "../support/outside";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();
const times = <Value>(count: number, make: (index: number) => Value) =>
  Array.from({ length: count }, (_, index) => make(index));

test.each([
  ["has run", true],
  ["was claimed and never reported", false],
])("a write that %s is never approved again, however often it is asked", async (_, reports) => {
  const outsider = await outsideAgent(stage);
  const first = await outsider.ask(10);
  await outsider.claim(first);
  if (reports) await outsider.report(first, { ok: true, output: "Receipt 7" });
  const answers = [];
  for (let count = 0; count < 215; count++) answers.push(await outsider.ask(10));

  expect(answers.map(({ decision }) => decision)).toEqual(["block", "escalate", ...times(213, () => "block")]);
  expect(answers[0].reason).toContain(reports ? "Receipt 7" : "already under way");
  expect(await stage.openItems(first.runId)).toMatchObject([{ call: { judgement: { repeatOf: { id: first.id } } } }]);
});

test("a write that threw in the agent's own code may have happened, and is not approved again", async () => {
  const { ask, claim, report } = await outsideAgent(stage);
  const first = await ask(10);
  await claim(first);
  await report(first, { ok: false, output: "Timed out" });
  expect(await ask(10)).toMatchObject({ decision: "block", reason: expect.stringContaining("may have taken effect") });
  expect((await ask(10)).decision).toBe("escalate");
});

test("a session that is opened again does not repeat a write that is still in doubt", async () => {
  const { ask, claim, close } = await outsideAgent(stage);
  const first = await ask(10);
  await claim(first);
  await close();
  expect(await ask(10)).toMatchObject({ decision: "block", reason: expect.stringContaining("may have taken effect") });
  expect((await ask(10, { session: "other work" })).decision).toBe("approve");
  await stage.decide((await stage.openItems(first.runId))[0], { decision: "reject" });
  expect((await ask(10)).decision).toBe("approve");
});

test("of ten identical writes that are asked at once and then claimed, one is granted", async () => {
  const outsider = await outsideAgent(stage);
  const asked = await Promise.all(times(10, () => outsider.ask(10)));
  const claims = await Promise.all(asked.map((call) => outsider.claim(call)));
  expect(claims.filter(({ status }) => status === 200)).toHaveLength(1);
});

test("of five identical payments in one reply one is sent, whatever the order of their keys", async () => {
  const tool = await stage.refundTool();
  const calls = [...times(4, () => refund(tool, 10)), { tool, args: { amount: 10, order: "1042" } }];
  const agent = await stage.agent(replies({ calls }), { tools: [tool] });
  await stage.reaches(await stage.start({ agent }), "succeeded");
  expect(stage.sent(tool)).toHaveLength(1);
  expect(stage.told(agent).slice(1)).toEqual(times(4, () => expect.stringContaining("already under way")));
});

test("two identical held calls make one item, and rejecting it leaves nothing to approve", async () => {
  const tool = await stage.refundTool();
  const script = replies({ calls: [refund(tool, 5000), refund(tool, 5000)] });
  const id = await stage.start({ agent: await stage.agent(script, { tools: [tool] }) });
  await stage.decide((await stage.openItems(id))[0], { decision: "reject" });
  await stage.reaches(id, "succeeded");
  expect([stage.sent(tool), (await stage.allItems(id)).length]).toEqual([[], 1]);
});

test("a person who edits a call into a repeat is told so first", async () => {
  const tool = await stage.refundTool();
  const script = replies({ calls: [refund(tool, 800)] }, { calls: [refund(tool, 5000)] });
  const id = await stage.start({ agent: await stage.agent(script, { tools: [tool] }) });
  const { body } = await stage.decide((await stage.openItems(id))[0], {
    decision: "approve",
    args: refund(tool, 800).args,
  });
  expect(body).toMatchObject({
    status: "open",
    reason: expect.stringContaining("repeats a call that has already run"),
  });
  expect(stage.sent(tool)).toHaveLength(1);
});

/** A session that has read something secret, under a rule that holds every refund after such a read. */
async function afterSecretRead() {
  const outsider = await outsideAgent(stage);
  const when = `run.calls.exists(c, c.tool == '${outsider.lookup}' && has(c.args.secret))`;
  await stage.policy([{ tool: outsider.tool, when, decision: "escalate", reason: "It has read a secret" }]);
  const read = (args: object) => outsider.ask(0, { tool: outsider.lookup, args });
  await read({ secret: true });
  return { ...outsider, read };
}

test("a rule on a run's history sees a call that 1,010 others have followed", async () => {
  const { read, ask } = await afterSecretRead();
  for (let batch = 0; batch < 101; batch++) await Promise.all(times(10, (page) => read({ batch, page })));
  expect(await ask(10)).toMatchObject({ decision: "escalate", reason: "It has read a secret" });
});

test("a history that is too large to read puts the call before a person", async () => {
  const { read, ask } = await afterSecretRead();
  const padding = "x".repeat(LIMITS.argumentChars - 100);
  for (let page = 0; page * padding.length <= LIMITS.earlierCallsBytes; page++) await read({ page, padding });
  const [item] = await stage.openItems((await ask(10)).runId);
  expect(item.reason).toContain("so rules cannot read them");
});

test("a reported result is cut at the limit, and its session still closes", async () => {
  const outsider = await outsideAgent(stage);
  for (const [amount, output] of [
    [1, "é".repeat(3_500_000)],
    [2, { rows: "x".repeat(7_000_000) }],
  ] as const) {
    const call = await outsider.ask(amount);
    await outsider.claim(call);
    const { result } = (await outsider.report(call, { ok: true, output })).body;
    expect(result.output).toMatch(/[éx]\n\[The result was cut here: it is larger than 1048576 bytes.\]$/);
    expect(Buffer.byteLength(result.output)).toBeLessThan(LIMITS.toolResultBytes + 100);
    await outsider.report(call, { ok: true, output });
    expect(await stage.logged(call.runId, "call.answered")).toEqual([]);
  }
  expect((await stage.run((await outsider.close({ ok: true })).runId)).status).toBe("succeeded");
});

test("a run is launched with as many blackboard keys as the limit allows", async () => {
  const blackboard = Object.fromEntries(times(LIMITS.blackboardKeys, (index) => [`k${index}`, index]));
  const script = replies({ calls: [{ tool: "blackboard_read", args: { key: "k49999" } }] });
  const agent = await stage.agent(script);
  await stage.reaches(await stage.start({ agent, blackboard }), "succeeded");
  expect(stage.told(agent)).toEqual(['{"key":"k49999","version":1,"value":49999}']);
});
