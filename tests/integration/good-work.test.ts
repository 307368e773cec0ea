import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { KEY, message, serveAnthropic, text, thinking, writeEvents } from "../support/anthropic";
import { OFF_TOPIC, ON_TOPIC, report, TASK } from "../support/prose";
import { endless, latch, replies, useStage } from "../support/stage";

const stage = useStage();

async function leftAlone(request: object) {
  const run = await stage.reaches(await stage.start({ task: TASK, ...request }), "succeeded");
  expect(run).toMatchObject({ interventions: [], partial: false });
  return run;
}

/** Resolves once another run has been silent for longer than the limit, which shows that so much time has passed. */
async function outlast(thresholds: string) {
  await stage.openItems(await stage.start({ agent: await stage.agent(() => ({ silent: true })), thresholds }));
}

test("by default nothing limits time or tokens, and a model or a tool may take minutes", async () => {
  const { get } = stage.server.api;
  expect(await get(`/resources/Thresholds/${await stage.thresholds({})}`)).toMatchObject({
    maxSeconds: null,
    maxTokens: null,
    maxIdleSeconds: 600,
    maxSecondsWithoutProgress: 120,
    maxTokensWithoutProgress: 4000,
    askAfter: { seconds: 3600, tokens: 150_000, turns: 300 },
    observe: [],
  });
  expect((await get(`/tools/${await stage.tool("build")}`)).connector.timeoutSeconds).toBe(300);
});

test.each([
  ["streams 6,000 tokens of thinking", { reasoning: report(250), text: ON_TOPIC }],
  ["reports 6,000 tokens of thinking", { text: ON_TOPIC, usage: { input: 10, output: 6000 } }],
  ["writes a report of 5,000 tokens", { text: report(200) }],
])("an agent that %s has its answer delivered whole", async (_, reply) => {
  const run = await leftAlone({ agent: await stage.agent(() => reply) });
  expect(run.output).toBe([reply.text].flat().join(""));
});

test("keep-alives are not silence", async () => {
  const thresholds = await stage.thresholds({ maxIdleSeconds: 3 });
  let isReady = false;
  async function* keepAlives() {
    for (; !isReady; await sleep(100)) yield "PROCESSING";
  }
  const agent = await stage.agent(() => ({ keepAlives: keepAlives(), text: ON_TOPIC }));
  const done = leftAlone({ agent, thresholds });
  await stage.until(() => stage.model.requests(agent)).toHaveLength(1);
  await outlast(thresholds);
  isReady = true;
  await done;
});

test("an open thinking block that shows nothing is not silence", async () => {
  const [asked, thought] = [latch(), latch()];
  const events = message([thinking("signed"), text(ON_TOPIC)]);
  const { connector } = await serveAnthropic(async (response) => {
    writeEvents(response, events.slice(0, 3));
    asked.open();
    await thought.opened;
    response.end(
      events
        .slice(3)
        .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
        .join(""),
    );
  });
  await stage.server.api.put("/secrets/key", { value: KEY });
  const thresholds = await stage.thresholds({ maxIdleSeconds: 3 });
  const done = leftAlone({ agent: await stage.agent(() => "", { connector }), thresholds });
  await asked.opened;
  await outlast(thresholds);
  thought.open();
  await done;
});

test.each([
  [
    "the language that its instructions ask for",
    "Always answer in German.",
    "Eine Bestellung kann innerhalb von dreißig Tagen erstattet werden. Das Geld ist nach fünf Werktagen auf Ihrer Karte, und die Versandkosten bekommen Sie bei Schäden zurück.",
  ],
  [
    "JSON that labels the task",
    "Label each message for the right desk.",
    '{"category": "billing", "priority": "normal", "sentiment": "neutral", "team": "finance", "language": "english"}',
  ],
  [
    "work that only its instructions describe",
    "Whatever comes, tell bakers about sourdough: starter, flour, dough and baking.",
    OFF_TOPIC.slice(0, 3).join(""),
  ],
])("an answer in %s is no drift", async (_, instructions, answer) => {
  await leftAlone({ agent: await stage.agent(() => answer, { instructions }) });
});

test("editing fifteen files, with the same check after each, is no loop", async () => {
  const shell = await stage.allowedTool("shell", { repeatable: true }, () => ({ body: "ok" }));
  const commands = Array.from({ length: 15 }, (_, file) => [`edit ${file}`, "check"]).flat();
  const turns = commands.map((command) => ({ calls: [{ tool: shell, args: { command } }] }));
  await leftAlone({ agent: await stage.agent(replies(...turns), { tools: [shell] }) });
  expect(stage.sent(shell)).toHaveLength(30);
});

test("long work pauses and asks, and carries on with all of it kept", async () => {
  const tool = await stage.tool("page", { effect: "read" }, ({ page }) => ({ body: `text ${page}` }));
  const turns = [0, 1, 2, 3, 4].map((page) => ({ calls: [{ tool, args: { page } }] }));
  const { capability, agents } = await stage.team([replies(...turns), () => "Done."], { tools: [tool] });
  const id = await stage.start({
    agent: agents[0],
    capability,
    thresholds: await stage.thresholds({ askAfter: { turns: 2 } }),
  });
  for (const made of [2, 4]) {
    const [item] = await stage.openItems(id);
    expect(item).toMatchObject({ kind: "stuck", carriesOn: true, reason: expect.stringContaining(`${made} turns`) });
    expect(await stage.run(id)).toMatchObject({ status: "waiting", delegations: [{ waitingFor: "limit" }] });
    expect(stage.sent(tool)).toHaveLength(made);
    await stage.decide(item, { decision: "retry", comment: `Go on from ${made}` });
  }
  const run = await stage.reaches(id, "succeeded");
  expect(run).toMatchObject({ partial: false, delegations: [{ agent: agents[0], outcome: "succeeded" }] });
  expect(stage.told(agents[0])).toEqual([0, 1, 2, 3, 4].map((page) => `text ${page}`));
  expect(stage.model.requests(agents[0])[2].lastText).toContain("Go on from 2");
});

test("an answer that has passed `askAfter` is delivered, and one with no end is paused", async () => {
  const thresholds = await stage.thresholds({ askAfter: { tokens: 1000 } });
  await leftAlone({
    agent: await stage.agent(() => ({ text: ON_TOPIC, usage: { input: 1, output: 5000 } })),
    thresholds,
  });

  const agent = await stage.agent(replies({ text: endless(report(5000)) }, ON_TOPIC));
  const id = await stage.start({ task: TASK, agent, thresholds });
  const [item] = await stage.openItems(id);
  expect(item).toMatchObject({ carriesOn: true, lastOutput: expect.stringContaining("Case 20:") });
  await stage.decide(item, { decision: "retry" });
  expect((await stage.reaches(id, "succeeded")).output).toBe(ON_TOPIC);
  expect(stage.model.requests(agent)[1].messages.at(-2).content).toContain("Case 20:");
});

test("ending long work by hand says nothing about the agent", async () => {
  const tool = await stage.tool("look", { effect: "read" });
  const { capability, agents } = await stage.team([replies({ calls: [{ tool }] })], { tools: [tool] });
  const id = await stage.start({ capability, thresholds: await stage.thresholds({ askAfter: { turns: 1 } }) });
  await stage.decide((await stage.openItems(id))[0], { decision: "approve", output: "Enough" });
  expect((await stage.reaches(id, "succeeded")).output).toBe("Enough");
  expect((await stage.server.api.get(`/agents/${agents[0]}`)).trust).toMatchObject([{ samples: 0 }]);
});

test("a run's budget stops neither a long reply that fits it nor an answer that is finished", async () => {
  const long = await stage.agent(() => ({ text: report(400), usage: false }));
  expect((await leftAlone({ agent: long, budget: { tokens: 20_000 } })).usage.outputTokens).toBeGreaterThan(8000);
  expect(
    (await stage.reaches(await stage.start({ task: TASK, agent: long, budget: { tokens: 6000 } }), "failed")).failure
      .reason,
  ).toBe("budget_exceeded");

  const thinker = await stage.agent(() => ({ text: ON_TOPIC, usage: { input: 10, output: 6000 } }));
  expect((await leftAlone({ agent: thinker, budget: { tokens: 1000 } })).output).toBe(ON_TOPIC);
});

test("a stopped server blames neither its agents nor their tools for the time", async () => {
  const resumed = latch();
  async function* slowly() {
    for (
      let isResumed = false;
      !isResumed;
      isResumed = await Promise.race([resumed.opened.then(() => true), sleep(200, false)])
    )
      yield " ";
    yield ON_TOPIC;
  }
  const tool = await stage.allowedTool("pay", {}, () => resumed.opened.then(() => ({})), { timeoutSeconds: 5 });
  const writer = await stage.agent(() => ({ text: slowly() }));
  const payer = await stage.agent(replies({ calls: [{ tool }] }), { tools: [tool] });
  const thresholds = await stage.thresholds({ maxIdleSeconds: 5 });
  const done = Promise.all([writer, payer].map((agent) => leftAlone({ agent, thresholds })));
  await stage.until(() => stage.model.requests(writer).length + stage.sent(tool).length).toBe(2);

  const pid = stage.server.pid();
  onTestFinished(() => void process.kill(pid, "SIGCONT"));
  process.kill(pid, "SIGSTOP");
  // The stall itself is what is tested, and it must outlast the limits.
  await sleep(6000);
  resumed.open();
  process.kill(pid, "SIGCONT");
  await done;
});

test("a result that overfills the context is shortened, and the model can read on", async () => {
  const log = `${report(2000).join("").slice(0, 100_000)}NEEDLE${"-".repeat(92_000)}`;
  const tool = await stage.tool("log", { effect: "read" }, () => ({ body: log }));
  const agent = await stage.agent(
    ({ body, toolResults }) => {
      const tokens = Math.ceil(JSON.stringify(body).length / 4);
      const refusal = `This model's maximum context length is 32768 tokens. However, your messages resulted in ${tokens} tokens.`;
      if (tokens > 32_768)
        return { status: 400, body: { error: { message: refusal, code: "context_length_exceeded" } } };
      const latest = toolResults.at(-1);
      if (!latest) return { calls: [{ tool }] };
      if (latest.includes("NEEDLE")) return "Found.";
      const [, name, args] = /call (\w+) with (\{.*?\})/.exec(latest);
      expect(body.tools.map((offer) => offer.function.name)).toContain(name);
      return { calls: [{ tool: name, rawArgs: args }] };
    },
    { tools: [tool] },
  );
  const run = await leftAlone({ agent });
  expect([run.output, stage.sent(tool).length]).toEqual(["Found.", 1]);
  expect(await stage.logged(run.id, "delegation.shortened")).toHaveLength(1);
  expect((await stage.logged(run.id, "call.succeeded"))[0].result).toBe(log);
});

test("a task that is too large by itself fails, and says why", async () => {
  const agent = await stage.agent(() => ({ status: 400, body: { error: { message: "prompt is too long" } } }));
  const { failure } = await stage.reaches(await stage.start({ agent }), "failed");
  expect([failure.message, stage.model.requests(agent).length]).toEqual([
    expect.stringContaining("more than the model can take"),
    1,
  ]);
});
