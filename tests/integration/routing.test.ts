import { expect, test } from "vitest";
import { startWatchbill } from "../support/server";
import { latch, useStage } from "../support/stage";

const stage = useStage();

const done = () => "Done.";
const routingOf = async (id: string) => (await stage.logged(id, "delegation.dispatched"))[0].routing;

test("with no holder and no generalist a person is asked; a generalist takes it with a warning", async () => {
  const id = await stage.start({ capability: "astrology" });
  const [item] = await stage.openItems(id);
  expect(item).toMatchObject({ kind: "stuck", agent: null, reason: expect.stringContaining("astrology") });
  await stage.reaches(id, "waiting");
  expect((await stage.decide(item, { decision: "retry" })).status).toBe(400);

  const generalist = await stage.agent(done, { generalist: true });
  await stage.decide(item, { decision: "retry" });
  expect((await stage.reaches(id, "succeeded")).delegations).toMatchObject([{ agent: generalist }]);
  expect(await stage.logged(id, "routing.warned")).toHaveLength(1);
  await stage.server.api.delete(`/resources/Agent/${generalist}`);
});

test("a task is matched to the manifests' text, and the record says why the winner won", async () => {
  const invoices = { name: "invoices", description: "Correct and reissue an invoice" };
  const plain = await stage.agent(done, { capabilities: [invoices] });
  const expert = await stage.agent(done, { capabilities: [{ ...invoices, domains: ["hospital"] }] });
  await stage.agent(done, { capabilities: [{ ...invoices, domains: ["hospital"] }], scripted: true });
  await stage.agent(done, { capabilities: [{ name: "gardening", description: "Prune roses" }] });
  const id = await stage.start({ task: "Please reissue the invoice for the hospital" });
  await stage.reaches(id, "succeeded");
  expect(await routingOf(id)).toMatchObject({
    need: { capability: "invoices", domain: "hospital", source: "text" },
    candidates: [{ agent: expert, fit: 1.8 }, { agent: plain, fit: 1.3 }, { holder: false }],
    runnerUp: { agent: plain, reason: expect.stringMatching(/\w/) },
  });
});

test("a classifier model decides the capability, and text matching stands in when it fails", async () => {
  const { capability, agents } = await stage.team([done]);
  const poet = await stage.agent(done, { capabilities: [{ name: "sonnets" }] });
  const classifier = await stage.agent(({ lastText }) =>
    lastText.includes("Break") ? { status: 401 } : JSON.stringify({ capability }),
  );
  const thresholds = await stage.thresholds({ classifier });

  const byModel = await stage.reaches(await stage.start({ task: "Write sonnets", thresholds }), "succeeded");
  expect([byModel.delegations[0].agent, byModel.usage.outputTokens]).toEqual([agents[0], 10]);
  const byText = await stage.reaches(await stage.start({ task: "Break into sonnets", thresholds }), "succeeded");
  expect(byText.delegations[0].agent).toBe(poet);
  expect(await stage.logged(byText.id, "routing.classified")).toMatchObject([
    { fault: expect.stringContaining("401") },
  ]);
});

test("equals share the load", async () => {
  const { capability, agents } = await stage.team([() => ({ hang: true }), () => ({ hang: true })]);
  const ids = [];
  for (let count = 0; count < 4; count++) ids.push(await stage.start({ capability }));
  await stage.until(() => agents.map((agent) => stage.model.requests(agent).length)).toEqual([2, 2]);
  for (const id of ids) await stage.signal(id, { type: "cancel" });
});

test("the overflow queues by priority, and long waiting beats priority", async () => {
  const busy = latch();
  const agent = await stage.agent(() => busy.opened.then(done), { maxConcurrent: 1 });
  await stage.reaches(await stage.start({ task: "first", agent }), "running");
  const ids = [];
  for (const [task, priority] of [
    ["low", 1],
    ["old", 0],
    ["high", 9],
    ["middle", 5],
  ])
    ids.push(await stage.start({ task, agent, priority }));
  expect((await stage.run(ids[0])).status).toBe("queued");
  await stage.server.sql(`UPDATE delegation SET "queueAt" = "queueAt" - interval '6 minutes' WHERE "runId" = $1`, [
    ids[1],
  ]);
  busy.open();
  await stage.reaches(ids[0], "succeeded");
  expect(stage.model.requests(agent).map(({ lastText }) => lastText)).toEqual([
    "first",
    "old",
    "high",
    "middle",
    "low",
  ]);
});

test("maxConcurrent holds across replicas", async () => {
  const other = await startWatchbill({ databaseUrl: stage.server.databaseUrl });
  try {
    const allStarted = latch();
    let [atOnce, most] = [0, 0];
    const agent = await stage.agent(
      async () => {
        most = Math.max(most, ++atOnce);
        await allStarted.opened;
        atOnce--;
        return "Done.";
      },
      { maxConcurrent: 3 },
    );
    const starts = Array.from({ length: 16 }, (_, index) =>
      (index % 2 ? other : stage.server).api.post("/runs", { task: "Go", agent }),
    );
    const runs = await Promise.all(starts);
    await stage.until(() => atOnce).toBeGreaterThanOrEqual(3);
    allStarted.open();
    for (const { id } of runs) await stage.reaches(id, "succeeded");
    expect(most).toBe(3);
  } finally {
    await other.stop();
  }
});
