import { expect, test } from "vitest";
import { endless, replies, useStage } from "../support/stage";

const stage = useStage();

async function midReply(then = () => "Done.") {
  let asked = 0;
  const agent = await stage.agent(() => (asked++ === 0 ? { text: "So far", hang: true } : then()));
  const id = await stage.start({ agent });
  await stage.until(() => stage.logged(id, "turn.streamed")).toHaveLength(1);
  return { agent, id };
}

test("pause closes the request and survives a restart, and resume asks again", async () => {
  const { agent, id } = await midReply();
  expect((await stage.signal(id, { type: "pause" })).body.status).toBe("paused");
  await stage.until(async () => (await stage.run(id)).delegations[0].state).toBe("waiting");
  await stage.server.restart();
  expect(stage.model.requests(agent)).toMatchObject([{ closed: true }]);
  await stage.signal(id, { type: "resume" });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Done.");
});

test("a call approved during a pause runs only on resume", async () => {
  const tool = await stage.tool("pay");
  const id = await stage.start({ agent: await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] }) });
  const [item] = await stage.openItems(id);
  await stage.signal(id, { type: "pause" });
  await stage.decide(item, { decision: "approve" });
  await stage.until(async () => (await stage.run(id)).delegations[0].state).toBe("waiting");
  expect(stage.sent(tool)).toEqual([]);
  await stage.signal(id, { type: "resume" });
  await stage.reaches(id, "succeeded");
  expect(stage.sent(tool)).toHaveLength(1);
});

test("steering stops the reply, and the agent sees what it had said and then the message", async () => {
  const { agent, id } = await midReply();
  expect((await stage.signal(id, { type: "steer" })).status).toBe(400);
  await stage.signal(id, { type: "steer", message: "Use French" });
  await stage.reaches(id, "succeeded");
  expect(stage.model.requests(agent)[1].messages.slice(1)).toMatchObject([
    { role: "assistant", content: "So far" },
    { role: "user", content: expect.stringContaining("Use French") },
  ]);
});

test("an operator can redirect to a named agent, and is told when nobody else can take the task", async () => {
  const { agent, id } = await midReply();
  expect((await stage.signal(id, { type: "redirect" })).status).toBe(409);
  const other = await stage.agent(() => "Taken over.");
  await stage.signal(id, { type: "redirect", agent: other, message: "Too slow" });
  const run = await stage.reaches(id, "succeeded");
  expect(run).toMatchObject({
    output: "Taken over.",
    interventions: [{ agent, reason: "operator", action: "redirect" }],
  });
  await stage.until(() => stage.model.requests(agent)[0].closed).toBe(true);
});

test("no redirect while a write may be happening", async () => {
  const tool = await stage.allowedTool("pay", {}, () => ({ hang: true }));
  const agent = await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] });
  const id = await stage.start({ agent });
  await stage.until(() => stage.sent(tool)).toHaveLength(1);
  expect((await stage.signal(id, { type: "redirect", agent })).status).toBe(409);
  await stage.signal(id, { type: "cancel" });
});

test.each([
  [{ tokens: 300 }, (usage) => usage.inputTokens + usage.outputTokens, 300],
  [{ usd: 0.002 }, (usage) => usage.usd, 0.002],
])("a stream is cut off at the run's budget of %j", async (budget, spent, limit) => {
  const agent = await stage.agent(() => ({ text: endless(["task "], 1) }), { price: { outputPerMillion: 10 } });
  const run = await stage.reaches(await stage.start({ agent, budget }), "failed");
  expect(run.interventions).toMatchObject([{ reason: "budget_exceeded", action: "terminate", threshold: limit }]);
  expect(spent(run.usage) / limit).toBeCloseTo(1, 1);
});
