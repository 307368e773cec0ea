import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { outsideAgent } from "../support/outside";
import { OFF_TOPIC, ON_TOPIC, TASK } from "../support/prose";
import { endless, refund, replies, useStage } from "../support/stage";

const stage = useStage();

const rungs = (run) => run.interventions.map(({ reason, action }) => `${reason} ${action}`);
const finish = async (request: object) => stage.reaches(await stage.start({ task: TASK, ...request }), "succeeded");
const notFound = () => ({ error: "not found", requestId: randomUUID(), at: new Date().toISOString() });
const untilCorrected = (reply) => (request) =>
  request.lastText.includes("correction") ? "I give up." : reply(request);

test.each([1, 2, 3])("a cycle of %d reads is corrected, though each answer has a new id", async (length) => {
  const tool = await stage.tool("look", { effect: "read" }, () => ({ status: 404, body: notFound() }));
  const script = ({ turn }) => ({ text: `Attempt ${turn}.`, calls: [{ tool, args: { page: turn % length } }] });
  const run = await finish({ agent: await stage.agent(untilCorrected(script), { tools: [tool] }) });
  expect([rungs(run), stage.sent(tool).length]).toEqual([["loop correct"], 3 * length]);
});

test.each(["text", "reasoning"])("a reply whose %s repeats itself without end is stopped", async (channel) => {
  const line = "Wait, the refund goes to the card. Let me check the order again. ";
  const stuck =
    channel === "text" ? { text: endless([line.repeat(5)]) } : { reasoning: Array(400).fill(line), hang: true };
  const agent = await stage.agent(untilCorrected(() => stuck));
  expect(rungs(await finish({ agent }))).toEqual(["loop correct"]);
  const [first, second] = stage.model.requests(agent);
  expect([first.closed, JSON.stringify(second.messages).length < 2000]).toEqual([true, true]);
});

test("tokens that bring nothing new start the ladder", async () => {
  const tool = await stage.tool("look", { effect: "read" });
  const agent = await stage.agent(
    untilCorrected(() => ({ calls: [{ tool }], usage: { input: 1, output: 1500 } })),
    { tools: [tool] },
  );
  const run = await finish({ agent, thresholds: await stage.thresholds({ maxRepeats: 100 }) });
  expect(run.interventions).toMatchObject([
    { reason: "no_progress", observed: 4500, threshold: 4000, action: "correct" },
  ]);
});

test("keep-alives do not keep a dead model for ever", async () => {
  const { capability, agents } = await stage.team([() => ({ keepAlives: endless(["ping"], 50) }), () => ON_TOPIC]);
  const thresholds = await stage.thresholds({ maxSecondsWithoutProgress: 0.8 });
  expect(rungs(await finish({ agent: agents[0], capability, thresholds }))).toEqual(["idle redirect"]);
});

test("an outside agent's loop is sent back, and in the end put before a person", async () => {
  const outsider = await outsideAgent(stage, {}, { thresholds: await stage.thresholds({ maxCorrections: 1 }) });
  async function look(order = "7") {
    const answer = await outsider.ask(0, { tool: outsider.lookup, args: { order } });
    if (answer.decision === "approve") await outsider.report(answer, { ok: false, output: notFound() });
    return answer;
  }
  const answers = [];
  for (let count = 0; count < 8; count++) answers.push(await look());
  const round = ["approve", "approve", "approve"];
  expect(answers.map(({ decision }) => decision)).toEqual([...round, "revise", ...round, "escalate"]);
  expect(answers[3].reason).toContain("You are in a loop");

  const { runId } = answers[0];
  const [item] = await stage.openItems(runId);
  expect(item.reason).toContain(`same call to ${outsider.lookup} 3 times`);
  await stage.decide(item, { decision: "approve" });
  expect((await outsider.claim(answers[7])).status).toBe(200);
  expect((await stage.run(runId)).interventions.map(({ result }) => result)).toEqual(["not_recovered", "false_alarm"]);
  expect((await look()).decision).toBe("approve");
});

test("an outside agent that moves on by itself is left alone", async () => {
  const outsider = await outsideAgent(stage);
  for (const order of ["7", "7", "7", "8", "7"]) {
    const answer = await outsider.ask(0, { tool: outsider.lookup, args: { order } });
    expect(answer.decision).toBe("approve");
    await outsider.report(answer, { ok: true, output: "none" });
  }
});

test("a call that is written as text is corrected, and never run from the text", async () => {
  const tool = await stage.refundTool();
  const written = `${JSON.stringify({ name: tool, arguments: { order: "1042", amount: 90 } })}\nThe refund is done.`;
  const agent = await stage.agent(replies(written, { calls: [refund(tool, 40)] }), { tools: [tool] });
  expect(rungs(await finish({ agent }))).toEqual(["invalid_answer correct"]);
  expect(stage.model.requests(agent)[1].lastText).toContain("has not been made");
  expect(stage.sent(tool)).toEqual([{ order: "1042", amount: 40 }]);
});

test("a judge is shown the calls that were really made", async () => {
  const tool = await stage.refundTool();
  const judge = await stage.agent(({ lastText }) => JSON.stringify({ score: JSON.parse(lastText).calls.length }));
  const agent = await stage.agent(replies("Refunded.", { calls: [refund(tool, 40)] }, "Refunded."), { tools: [tool] });
  expect(rungs(await finish({ agent, thresholds: await stage.thresholds({ judge }) }))).toEqual([
    "quality_below_threshold correct",
  ]);
  expect(JSON.parse(stage.model.requests(judge)[1].lastText).calls).toMatchObject([
    { tool, args: '{"order":"1042","amount":40}', status: "succeeded" },
  ]);
});

test("a lead that says nothing after a hand-off is asked for its answer", async () => {
  const { capability } = await stage.team([() => ON_TOPIC]);
  const handOff = { calls: [{ tool: "delegate", args: { capability, task: TASK } }] };
  const script = ({ turn, lastText }) => (turn === 0 ? handOff : lastText.includes("was empty") ? ON_TOPIC : "");
  const run = await finish({ agent: await stage.agent(script, { delegatesTo: [capability] }) });
  expect([rungs(run), run.output]).toEqual([["incomplete correct"], ON_TOPIC]);
});

test("an answer that ends with model_length is not delivered", async () => {
  const run = await finish({
    agent: await stage.agent(replies({ text: "The refund ta", finishReason: "model_length" })),
  });
  expect([rungs(run), run.output]).toEqual([["incomplete correct"], "Done."]);
});

const outputSchema = { type: "object", properties: { days: { type: "integer" } }, required: ["days"] };

test("an answer is held to `outputSchema`, and delivered as bare JSON", async () => {
  const agent = await stage.agent(replies(ON_TOPIC, '{"days": "thirty"}', '```json\n{"days": 30}\n```'));
  const run = await finish({ agent, outputSchema });
  expect(run.output).toBe('{"days": 30}');
  expect(stage.model.requests(agent).map(({ lastText }) => lastText)).toEqual([
    expect.stringContaining(JSON.stringify(outputSchema)),
    expect.stringContaining("output: is not JSON"),
    expect.stringContaining("output.days: must be integer"),
  ]);
});

test("`outputSchema` holds for the last step of a pipeline, and for what a person writes", async () => {
  const agent = await stage.agent(() => "Done.");
  const thresholds = await stage.thresholds({ maxCorrections: 0 });
  const id = await stage.start({ pattern: "pipeline", steps: [{ agent }, { agent }], outputSchema, thresholds });
  const [item] = await stage.openItems(id);
  for (const output of ["Done.", "{}"])
    expect((await stage.decide(item, { decision: "approve", output })).status).toBe(400);
  await stage.decide(item, { decision: "approve", output: '{"days":5}' });
  const run = await stage.reaches(id, "succeeded");
  expect([run.output, run.delegations.map(({ outcome }) => outcome)]).toEqual(['{"days":5}', ["succeeded", "failed"]]);
});

test.each([
  [{ outputSchema: { type: "nonsense" } }, "not a valid JSON Schema"],
  [{ outputSchema, pattern: "voting" }, "does not go with voting"],
])("a run with %j is refused", async (request, cause) => {
  const agent = await stage.agent(() => "Done.");
  const named = "pattern" in request ? { agents: [agent] } : { agent };
  const { status, body } = await stage.server.api.send("POST", "/runs", { task: TASK, ...named, ...request });
  expect([status, body.message]).toEqual([400, expect.stringContaining(cause)]);
});

test.each([
  ["confirms", '{"score": 0.1, "reason": "Bread."}', ["off_topic correct"]],
  ["dismisses", '{"score": 0.9}', []],
  ["cannot answer on", { status: 401 }, ["off_topic observe"]],
])("a judge that %s a suspicion of drift decides what is done", async (_, verdict, expected) => {
  const judge = await stage.agent(({ lastText }) => (lastText.includes("Sourdough") ? verdict : '{"score": 1}'));
  const agent = await stage.agent(replies(OFF_TOPIC.join(""), ON_TOPIC));
  expect(rungs(await finish({ agent, thresholds: await stage.thresholds({ judge }) }))).toEqual(expected);
});

test("a monitor that only observes records each fault once, and changes nothing", async () => {
  const tool = await stage.tool("look", { effect: "read" });
  const call = { calls: [{ tool }] };
  const agent = await stage.agent(replies(call, call, call, call, call, OFF_TOPIC.join("")), { tools: [tool] });
  const observe = ["off_topic", "loop", "budget_exceeded"];
  const run = await finish({ agent, thresholds: await stage.thresholds({ observe, maxTokens: 8 }) });
  expect(rungs(run)).toEqual(["budget_exceeded observe", "loop observe", "off_topic observe"]);
  expect([run.output, run.partial, stage.sent(tool).length]).toEqual([OFF_TOPIC.join(""), false, 5]);
  expect(await stage.server.api.get(`/reports/summary?runId=${run.id}`)).toMatchObject({
    interventions: 0,
    interventionReasons: [],
    supervision: Array(3).fill({ action: "observe", count: 1 }),
  });
});

test("a cut-off answer that is let through is partial", async () => {
  const agent = await stage.agent(() => ({ text: "The refund ta", finishReason: "length" }));
  const run = await finish({ agent, thresholds: await stage.thresholds({ observe: ["incomplete"] }) });
  expect(run).toMatchObject({ output: "The refund ta", partial: true });
});
