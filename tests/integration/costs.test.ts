import { expect, test } from "vitest";
import { useStage } from "../support/stage";

const stage = useStage();

const price = { inputPerMillion: 2, cachedInputPerMillion: 0.2, outputPerMillion: 12 };
const usage = { input: 100_000, output: 1000, prompt_tokens_details: { cached_tokens: 90_000 } };
const finish = async (request: object) => stage.reaches(await stage.start(request), "succeeded");

test("cached input and thinking that is counted apart are charged as the provider would", async () => {
  const apart = { ...usage, total_tokens: 105_000, completion_tokens_details: { reasoning_tokens: 4000 } };
  const run = await finish({ agent: await stage.agent(() => ({ text: "Done.", usage: apart }), { price }) });
  const expected = { inputTokens: 100_000, cachedInputTokens: 90_000, outputTokens: 5000, usd: 0.098, unpriced: false };
  expect(run.usage).toMatchObject(expected);
  expect((await stage.server.api.get(`/reports/summary?runId=${run.id}`)).usage).toMatchObject(expected);
});

test("the provider's own figure comes before any price", async () => {
  const agent = await stage.agent(() => ({ text: "Done.", usage: { ...usage, cost: 0.5 } }), { price });
  expect((await finish({ agent })).usage.usd).toBe(0.5);
});

test("a known model has its list price", async () => {
  const model = "gpt-4o-2024-08-06";
  stage.model.script(model, () => ({ text: "Done.", usage }));
  const agent = await stage.agent(() => "", { connector: { type: "openai", baseUrl: stage.model.baseUrl, model } });
  expect((await finish({ agent, budget: { usd: 1 } })).usage).toMatchObject({
    usd: expect.closeTo(0.1475, 6),
    unpriced: false,
  });
});

test("work with no price says so, and cannot be given a budget in dollars", async () => {
  const { capability, agents } = await stage.team([() => "Done."]);
  const run = await finish({ agent: agents[0] });
  expect(run.usage).toMatchObject({ usd: 0, unpriced: true });
  expect((await stage.server.api.get(`/reports/summary?runId=${run.id}`)).usage.unpriced).toBe(true);

  const paid = await stage.agent(() => "Done.", { price });
  const judged = { agent: paid, thresholds: await stage.thresholds({ judge: agents[0] }) };
  const piped = { pattern: "pipeline", steps: [{ agent: paid }, { capability }] };
  for (const request of [{ agent: agents[0] }, { capability }, judged, piped]) {
    const { status, body } = await stage.server.api.send("POST", "/runs", {
      task: "Do it",
      budget: { usd: 1 },
      ...request,
    });
    expect([status, body.message]).toEqual([400, expect.stringContaining(`budget.usd: ${agents[0]} has no price`)]);
  }
});

test("under a budget in dollars, routing passes over an agent with no price", async () => {
  const { capability } = await stage.team([() => "Done.", () => "Done."]);
  const paid = await stage.agent(() => "Done.", { price, capabilities: [{ name: capability }] });
  const runs = await Promise.all([1, 2, 3, 4].map(() => finish({ capability, budget: { usd: 1 } })));
  expect(runs.map(({ delegations }) => delegations[0].agent)).toEqual(Array(4).fill(paid));
});
