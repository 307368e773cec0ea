import { expect, test } from "vitest";
import { OFF_TOPIC, ON_TOPIC, TASK } from "../support/prose";
import { replies, useStage } from "../support/stage";

const stage = useStage();

const scores = (score: number, reason = "") => JSON.stringify({ score, reason });

test("a low score is corrected with the judge's reason, and the judge's tokens count towards the run", async () => {
  const judge = await stage.agent(({ lastText }) =>
    lastText.includes("Dunno") ? scores(0.2, "It says nothing.") : scores(0.9),
  );
  const agent = await stage.agent(replies("Dunno", ON_TOPIC));
  const id = await stage.start({ task: TASK, agent, thresholds: await stage.thresholds({ judge }) });
  const run = await stage.reaches(id, "succeeded");

  expect(run.interventions).toMatchObject([
    {
      reason: "quality_below_threshold",
      observed: 0.2,
      threshold: 0.6,
      result: "recovered",
      observedAfter: 0.9,
      tokens: 15,
    },
  ]);
  expect(stage.model.requests(agent)[1].lastText).toContain("It says nothing.");
  expect([run.usage.outputTokens, run.delegations[0].usage.outputTokens]).toEqual([20, 10]);
});

test("a long reply is judged while it is still being written", async () => {
  const judge = await stage.agent(({ messages }) =>
    scores(messages[0].content.includes("still being written") ? 0.1 : 1),
  );
  const agent = await stage.agent(replies({ text: ON_TOPIC, hang: true }, "Thirty days."));
  const id = await stage.start({
    task: TASK,
    agent,
    thresholds: await stage.thresholds({ judge, judgeEveryTokens: 50 }),
  });
  expect((await stage.reaches(id, "succeeded")).interventions).toMatchObject([{ observed: 0.1, action: "correct" }]);
});

test.each([
  ["no judge", null],
  ["a judge that is down", () => ({ status: 401 })],
  ["a judge that gives no score", () => "It is rather good, 7 at least."],
])("with %s, quality is unscored", async (_, script) => {
  const thresholds = await stage.thresholds({ judge: script && (await stage.agent(script)) });
  const id = await stage.start({ task: TASK, agent: await stage.agent(() => ON_TOPIC), thresholds });
  expect((await stage.reaches(id, "succeeded")).delegations).toMatchObject([{ quality: null }]);
  const readings = (await stage.logged(id, "monitor.measured")).at(-1);
  expect(readings).toMatchObject({
    quality: null,
    tokens: 5,
    remarks: script ? [expect.stringContaining("Unscored")] : [],
  });
});

test("an off-topic answer that arrives all at once is caught before it is delivered", async () => {
  const agent = await stage.agent(replies(OFF_TOPIC.join(""), ON_TOPIC));
  const run = await stage.reaches(await stage.start({ task: TASK, agent }), "succeeded");
  expect([run.output, run.interventions.length]).toEqual([ON_TOPIC, 1]);
});

test("drift can be asked for directly, and abstains on too little text", async () => {
  const drift = async (output: string) => (await stage.server.api.post("/scores/drift", { task: TASK, output })).drift;
  expect(await drift(ON_TOPIC)).toBeLessThan(0.5);
  expect(await drift(OFF_TOPIC.join(""))).toBeGreaterThan(0.5);
  expect(await drift("Yes.")).toBeNull();
});

test("when the embeddings fail, the built-in score stands in and the record says so", async () => {
  const thresholds = await stage.thresholds({ embeddings: { baseUrl: stage.model.baseUrl, model: "absent" } });
  const id = await stage.start({
    task: TASK,
    agent: await stage.agent(replies(OFF_TOPIC.join(""), ON_TOPIC)),
    thresholds,
  });
  expect((await stage.reaches(id, "succeeded")).interventions).toMatchObject([{ reason: "off_topic" }]);
  expect((await stage.logged(id, "monitor.measured")).at(-1).remarks).toEqual([
    expect.stringContaining("embeddings failed"),
  ]);
});

test("edited thresholds apply to the next run, with no restart", async () => {
  const agent = await stage.agent(() => "Done.");
  const thresholds = await stage.thresholds({});
  await stage.reaches(await stage.start({ agent, thresholds }), "succeeded");
  await stage.apply({ kind: "Thresholds", name: thresholds, maxTokens: 2 });
  expect(await stage.openItems(await stage.start({ agent, thresholds }))).toMatchObject([{ kind: "stuck" }]);
  expect((await stage.server.api.send("POST", "/runs", { task: "x", thresholds: "absent" })).status).toBe(400);
});

test.each([
  ["cut off", { text: "The first half of the ans", finishReason: "length" }],
  ["empty", { text: "" }],
])("an answer that is %s is corrected, not delivered", async (_, first) => {
  const answers = [first, "Whole."];
  const run = await stage.reaches(await stage.start({ agent: await stage.agent(() => answers.shift()) }), "succeeded");
  expect(run).toMatchObject({ output: "Whole.", interventions: [{ reason: "incomplete", action: "correct" }] });
});

test("a judge that the budget has no room for is not asked", async () => {
  const judge = await stage.agent(() => scores(1));
  const request = {
    agent: await stage.agent(() => "Done."),
    thresholds: await stage.thresholds({ judge }),
    budget: { tokens: 60 },
  };
  expect((await stage.reaches(await stage.start(request), "succeeded")).delegations).toMatchObject([{ quality: null }]);
  expect(stage.model.requests(judge)).toEqual([]);
});
