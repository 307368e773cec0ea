import { expect, test } from "vitest";
import { endless, latch, replies, useStage } from "../support/stage";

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

test("steering holds back effects that have not been sent yet", async () => {
  const answer = latch();
  const slow = await stage.tool("slow", { effect: "read" }, () => answer.opened.then(() => ({})));
  const pay = await stage.allowedTool("pay");
  const id = await stage.start({
    agent: await stage.agent(replies({ calls: [{ tool: slow }, { tool: pay }] }), { tools: [slow, pay] }),
  });
  await stage.until(() => stage.sent(slow)).toHaveLength(1);
  await stage.signal(id, { type: "steer", message: "Do not pay" });
  answer.open();
  await stage.reaches(id, "succeeded");
  expect(stage.sent(pay)).toEqual([]);
});

test("whoever takes over hears what the operator said before", async () => {
  const { id } = await midReply(() => ({ hang: true }));
  await stage.signal(id, { type: "steer", message: "Never above 100" });
  const other = await stage.agent(() => "Taken over.");
  await stage.signal(id, { type: "redirect", agent: other });
  await stage.reaches(id, "succeeded");
  expect(stage.model.requests(other)[0].lastText).toContain("Never above 100");
});

test("an answer that is being judged when the run is paused is delivered only on resume", async () => {
  const verdict = latch();
  const judge = await stage.agent(() => verdict.opened.then(() => "0.9"));
  const id = await stage.start({
    agent: await stage.agent(() => "Done."),
    thresholds: await stage.thresholds({ judge }),
  });
  await stage.until(() => stage.model.requests(judge)).toHaveLength(1);
  await stage.signal(id, { type: "pause" });
  verdict.open();
  await stage.until(() => stage.run(id)).toMatchObject({ status: "paused", delegations: [{ state: "waiting" }] });
  await stage.signal(id, { type: "resume" });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Done.");
});

test("cancel closes the classifier's request too", async () => {
  const classifier = await stage.agent(() => ({ silent: true }));
  const id = await stage.start({ thresholds: await stage.thresholds({ classifier }) });
  await stage.until(() => stage.model.requests(classifier)).toHaveLength(1);
  await stage.signal(id, { type: "cancel" });
  await expect.poll(() => stage.model.requests(classifier)[0].closed, { timeout: 10_000 }).toBe(true);
});
