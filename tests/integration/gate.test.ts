import { expect, test } from "vitest";
import { refund, replies, useStage } from "../support/stage";

const stage = useStage();

async function runCalls(tools: string[], ...turns: object[][]) {
  const agent = await stage.agent(replies(...turns.map((calls) => ({ calls }))), { tools });
  return { agent, id: await stage.start({ agent }) };
}

test("an approved call is logged from proposal to result, with its rule", async () => {
  const tool = await stage.refundTool(() => ({ body: "paid" }));
  const { agent, id } = await runCalls([tool], [refund(tool, 10)]);
  await stage.reaches(id, "succeeded");
  const events = (await stage.events(id)).filter(({ type }) => type.startsWith("call."));
  expect(events).toMatchObject([
    { type: "call.proposed", data: { tool, args: { amount: 10 } } },
    { type: "call.judged", data: { verdict: "approve", match: { rule: "small", policyVersion: 1 } } },
    { type: "call.started", data: { attempt: 1 } },
    { type: "call.succeeded", data: { result: "paid" } },
  ]);
  expect(stage.told(agent)).toEqual(["paid"]);
});

test("with no rule a read runs and a write waits", async () => {
  const [read, write] = [await stage.tool("read", { effect: "read" }), await stage.tool("write")];
  const { id } = await runCalls([read, write], [{ tool: read }, { tool: write }]);
  await stage.reaches(id, "waiting");
  expect(await stage.openItems(id)).toMatchObject([{ call: { tool: write } }]);
  expect([stage.sent(read).length, stage.sent(write).length]).toEqual([1, 0]);
});

test("a blocked call fails the run, and nothing else in its reply runs", async () => {
  const tool = await stage.refundTool();
  const { id } = await runCalls([tool], [refund(tool, 10), refund(tool, 5000), refund(tool, 200_000)]);
  const run = await stage.reaches(id, "failed");
  expect(run.failure.reason).toBe("blocked");
  expect(run.delegations).toMatchObject([{ outcome: "failed" }]);
  expect(stage.sent(tool)).toEqual([]);
  expect(await stage.allItems(id)).toEqual([]);
});

test("revise gives the agent the reason, and holds back the effects that counted on the call", async () => {
  const tool = await stage.refundTool();
  const email = await stage.allowedTool("email");
  const { agent, id } = await runCalls([tool, email], [refund(tool, 666), { tool: email }], [refund(tool, 600)]);
  await stage.reaches(id, "succeeded");
  expect(stage.told(agent)[0]).toContain("Pick another amount");
  expect([stage.sent(tool), stage.sent(email)]).toEqual([[{ order: "1042", amount: 600 }], []]);
});

test("an agent that will not revise is stopped", async () => {
  const tool = await stage.refundTool();
  const agent = await stage.agent(({ turn }) => ({ calls: [refund(tool, 666, `order ${turn}`)] }), { tools: [tool] });
  const run = await stage.reaches(await stage.start({ agent }), "failed");
  expect(run.failure).toMatchObject({ reason: "blocked", message: expect.stringContaining("3 revisions") });
  expect(stage.model.requests(agent)).toHaveLength(4);
});

test("a rule that cannot be evaluated escalates", async () => {
  const tool = await stage.tool("lookup", { effect: "read" });
  await stage.policy([{ tool, when: "args.missing < 5", decision: "approve" }]);
  const { id } = await runCalls([tool], [{ tool }]);
  expect(await stage.openItems(id)).toMatchObject([{ reason: expect.stringContaining("could not be evaluated") }]);
});

test.each([
  ['{"order":"1042","amount":8', "cut off"],
  ["{order: '1042', amount: 8}", "not valid JSON"],
  ["[1]", "not a JSON object"],
  ['{"order":"1042","amount":-5}', "args.amount"],
  ['{"order":"1042","amount":1e999}', "out of range"],
  ['{"order":"10\\u000042","amount":5}', "NUL"],
])("the arguments %s are not repaired or run, and the agent is told", async (rawArgs, told) => {
  const tool = await stage.refundTool();
  const { agent, id } = await runCalls([tool], [{ tool, rawArgs }]);
  await stage.reaches(id, "succeeded");
  expect(stage.told(agent)).toEqual([expect.stringContaining(told)]);
  expect(stage.sent(tool)).toEqual([]);
});

test("a tool that is not on the agent's list does not run, whatever policy says", async () => {
  const [mine, other] = [await stage.allowedTool("mine"), await stage.allowedTool("other")];
  const { agent, id } = await runCalls([mine], [{ tool: other }, { tool: mine }]);
  await stage.reaches(id, "succeeded");
  expect(stage.told(agent)[0]).toContain(`no tool named "${other}". Your tools: ${mine}`);
  expect([stage.sent(other).length, stage.sent(mine).length]).toEqual([0, 1]);
});

test("a 4xx is an error that the agent is told of", async () => {
  const tool = await stage.allowedTool("pay", {}, () => ({ status: 404, body: "No such order" }));
  const { agent, id } = await runCalls([tool], [{ tool }]);
  await stage.reaches(id, "succeeded");
  expect(stage.told(agent)).toEqual([expect.stringMatching(/^The tool failed:.*No such order/s)]);
  expect(stage.sent(tool)).toHaveLength(1);
});

test.each(["read", "idempotent"])("a %s tool is sent again under the same key after a 5xx", async (effect) => {
  const answers = [{ status: 503 }, { reset: true }, { body: "third time" }];
  const tool = await stage.allowedTool("safe", { effect }, () => answers.shift() ?? {});
  const { agent, id } = await runCalls([tool], [{ tool }]);
  await stage.reaches(id, "succeeded");
  const keys = stage.tools.calls(tool).map(({ key }) => key);
  expect([keys.length, new Set(keys).size]).toEqual([3, 1]);
  expect(stage.told(agent)).toEqual(["third time"]);
});

test("a read that never answers becomes an error, and an idempotent call an unknown outcome", async () => {
  const read = await stage.allowedTool("read", { effect: "read" }, () => ({ status: 500 }));
  const put = await stage.allowedTool("put", { effect: "idempotent" }, () => ({ status: 500 }));
  const { id } = await runCalls([read, put], [{ tool: read }, { tool: put }]);
  expect(await stage.openItems(id)).toMatchObject([{ kind: "unknown_outcome", attempts: 3, call: { tool: put } }]);
  expect(await stage.logged(id, "call.failed")).toHaveLength(1);
});

test.each([
  ["a 5xx", { status: 502 }],
  ["a reset", { reset: true }],
  ["a time-out", { hang: true }],
])("a write is not sent again after %s, and what follows it waits", async (_, answer) => {
  const tool = await stage.allowedTool("pay", {}, () => answer, { timeoutSeconds: 4 });
  const email = await stage.allowedTool("email");
  const { id } = await runCalls([tool, email], [{ tool }, { tool: email }]);
  await stage.reaches(id, "waiting");
  expect(await stage.openItems(id)).toMatchObject([
    { kind: "unknown_outcome", allowed: ["approve", "retry", "reject"] },
  ]);
  expect([stage.sent(tool).length, stage.sent(email).length]).toEqual([1, 0]);
});

test.each([
  [{ decision: "approve", output: "receipt 7" }, 1, "receipt 7"],
  [{ decision: "retry" }, 2, "paid"],
  [{ decision: "reject" }, 1, "Not run:"],
])("deciding an unknown outcome with %j", async (decision, sends, told) => {
  const answers = [{ status: 500 }, { body: "paid" }];
  const tool = await stage.allowedTool("pay", {}, () => answers.shift() ?? {});
  const { agent, id } = await runCalls([tool], [{ tool }]);
  const [item] = await stage.openItems(id);
  await stage.decide(item, decision);
  await stage.reaches(id, "succeeded");
  expect(stage.tools.calls(tool).map(({ key }) => key)).toEqual(Array(sends).fill(item.call.id));
  expect(stage.told(agent)).toEqual([expect.stringContaining(told)]);
});

test("an email does not follow a refund that failed, but the next refund of a batch does", async () => {
  const tool = await stage.refundTool(({ order }) => ({ status: order === "a" ? 402 : 200 }));
  const email = await stage.allowedTool("email");
  const { id } = await runCalls([tool, email], [refund(tool, 5, "a"), refund(tool, 5, "b"), { tool: email }]);
  await stage.reaches(id, "succeeded");
  expect([stage.sent(tool).length, stage.sent(email).length]).toEqual([2, 0]);
});

test("an agent cannot go on making the same write, even when each gives a new receipt", async () => {
  let receipt = 0;
  const tool = await stage.allowedTool("pay", {}, () => ({ body: { receipt: ++receipt } }));
  const id = await stage.start({ agent: await stage.agent(() => ({ calls: [{ tool }] }), { tools: [tool] }) });
  expect(await stage.openItems(id)).toMatchObject([
    { kind: "approval", reason: expect.stringContaining('"receipt":1') },
  ]);
  expect(stage.sent(tool)).toHaveLength(1);
});

test("a write that the tool refused may be made again", async () => {
  const statuses = [402, 200];
  const tool = await stage.allowedTool("pay", {}, () => ({ status: statuses.shift() }));
  const agent = await stage.agent(replies({ calls: [{ tool }] }, { calls: [{ tool }] }), { tools: [tool] });
  await stage.reaches(await stage.start({ agent }), "succeeded");
  expect(stage.sent(tool)).toHaveLength(2);
});

test("a refusal of the second attempt does not show that the first had no effect", async () => {
  const statuses = [504, 409];
  const tool = await stage.allowedTool("charge", { effect: "idempotent" }, () => ({ status: statuses.shift() }));
  const id = await stage.start({ pattern: "saga", steps: [{ name: "charge", action: { tool, args: {} } }] });
  expect(await stage.openItems(id)).toMatchObject([
    { kind: "unknown_outcome", reason: expect.stringContaining("HTTP 409") },
  ]);
});

test("of two rules that escalate, the earlier deadline applies", async () => {
  const tool = await stage.tool("pay");
  await stage.policy([
    { tool, decision: "escalate" },
    { tool, decision: "escalate", expiresInSeconds: 600 },
  ]);
  const { id } = await runCalls([tool], [{ tool }]);
  expect(await stage.openItems(id)).toMatchObject([{ expiresAt: expect.any(String) }]);
});
