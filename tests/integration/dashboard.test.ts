import { beforeAll, describe, expect, test } from "vitest";
import type { Tally } from "@/server/contract/dashboard";
import { OFF_TOPIC, ON_TOPIC, TASK } from "../support/prose";
import { endless, latch, refund, replies, useStage } from "../support/stage";

const stage = useStage();
const get = (path: string) => stage.server.api.get(path);
const DAY_MS = 24 * 3600 * 1000;

test("a new installation has nothing to show, and the sample team ticks nothing off", async () => {
  await stage.server.api.post("/samples");
  expect(Object.values(await get("/dashboard/checklist"))).toEqual(Array(7).fill(false));
  expect(await get("/dashboard/now")).toEqual({
    inbox: { open: 0, oldestAt: null, mine: 0, items: [] },
    runs: { running: 0, queued: 0, waiting: 0, paused: 0 },
    load: [],
    health: {
      database: true,
      engine: true,
      replicas: 1,
      oldestQueuedAt: null,
      deliveries: { retrying: 0, failed: 0 },
      holds: 0,
      outages: [],
    },
  });
  expect((await get("/dashboard/trends")).buckets.map(({ runs }: Tally) => runs)).toEqual(Array(24).fill(0));
});

test.each(["range=1y", "timeZone=Mars/Olympus", "agent=clerk"])("%s is refused", async (query) => {
  expect((await stage.server.api.send("GET", `/dashboard/trends?${query}`)).status).toBe(400);
});

describe("for a known set of runs", () => {
  const known = { clerk: "", wanderer: "", capability: "", runs: [] as string[] };

  beforeAll(async () => {
    const start = async (request: object) => {
      known.runs.push(await stage.start({ task: TASK, ...request }));
      return known.runs.at(-1) as string;
    };
    const tool = await stage.refundTool();
    const refunding = (amount: number) => replies({ calls: [refund(tool, amount)] }, ON_TOPIC);
    const price = { inputPerMillion: 1000, outputPerMillion: 2000 };
    const clerk = await stage.agent(refunding(5000), { tools: [tool], price });
    // Approved, cancelled and still waiting: four turns of 10 tokens in and 5 out, at 2 cents each.
    const approved = await start({ agent: clerk });
    await stage.decide((await stage.openItems(approved))[0], { decision: "approve" });
    await stage.reaches(approved, "succeeded");
    const cancelled = await start({ agent: clerk });
    await stage.openItems(cancelled);
    await stage.signal(cancelled, { type: "cancel" });
    await stage.openItems(await start({ agent: clerk }));
    await stage.reaches(await start({ agent: await stage.agent(refunding(200_000), { tools: [tool] }) }), "failed");
    // Corrected and then redirected: two interventions on one run.
    const { capability, agents } = await stage.team([() => ({ text: endless(OFF_TOPIC) }), () => ON_TOPIC]);
    const thresholds = await stage.thresholds({ maxCorrections: 1 });
    await stage.reaches(await start({ agent: agents[0], capability, thresholds }), "succeeded");
    Object.assign(known, { clerk, wanderer: agents[0], capability });
  });

  test.each(["1h", "24h", "90d"])("%s counts each run once", async (range) => {
    expect(await get(`/dashboard/trends?range=${range}`)).toMatchObject({
      total: { runs: 5, succeeded: 2, failed: 1, cancelled: 1, unfinished: 1, usd: 0.08 },
      failures: [{ reason: "blocked", runs: 1 }],
      interventions: [{ reason: "off_topic", runs: 1 }],
    });
  });

  test("the run list, given a figure's filter, shows the runs that it counted", async () => {
    const { from, to } = (await get("/dashboard/trends")).total;
    // A run that failed for one reason is not listed under another that an attempt of it met.
    await stage.server.sql(`UPDATE delegation SET failure = '{"reason": "idle", "message": ""}' WHERE "runId" = $1`, [
      known.runs[3],
    ]);
    expect((await get("/runs?status=failed&failure=idle")).items).toEqual([]);
    const filters = ["status=unfinished", "status=failed&failure=blocked", "intervention=off_topic"];
    const lists = filters.map(async (filter) => (await get(`/runs?${filter}&from=${from}&to=${to}`)).items);
    expect(await Promise.all(lists)).toMatchObject(known.runs.slice(2).map((id) => [{ id }]));
  });

  test("a mover goes from before its first change to after its last", async () => {
    await stage.reaches(
      await stage.start({ task: TASK, agent: known.wanderer, capability: known.capability }),
      "succeeded",
    );
    const { items } = await get(`/agents/${known.wanderer}/trust`);
    expect(items).toHaveLength(2);
    expect((await get("/dashboard/trends")).trustMovers).toContainEqual({
      agent: known.wanderer,
      scripted: false,
      capability: known.capability,
      before: items[1].before,
      after: items[0].score,
    });
  });

  test("a day ends at the viewer's midnight", async () => {
    // Kathmandu is 5:45 ahead all year, so its days begin at 18:15Z.
    const midnight = new Date(Date.now() - 3 * DAY_MS).setUTCHours(18, 15, 0, 0);
    const move = (id: string | undefined, at: number) =>
      stage.server.sql(`UPDATE run SET "createdAt" = $2 WHERE id = $1`, [id, new Date(at).toISOString()]);
    await move(known.runs[0], midnight - 1);
    await move(known.runs[3], midnight);
    await move(known.runs[4], midnight - 20 * DAY_MS);
    const week = await get("/dashboard/trends?range=7d&timeZone=Asia/Kathmandu");
    const edge = new Date(midnight).toISOString();
    expect(week.buckets.find(({ to }: Tally) => to === edge)).toMatchObject({
      runs: 1,
      succeeded: 1,
      usd: 0.04,
      tokens: 30,
    });
    expect(week.buckets.find(({ from }: Tally) => from === edge)).toMatchObject({ runs: 1, failed: 1 });
    expect(week).toMatchObject({ total: { runs: 5 }, interventions: [{ reason: "off_topic", runs: 1 }] });
    const { buckets } = await get("/dashboard/trends?range=7d");
    expect(buckets.find(({ runs }: Tally) => runs > 0)).toMatchObject({ runs: 2, succeeded: 1, failed: 1 });
  });

  test("an item is mine only while my approval would count", async () => {
    const [first, second] = [await stage.person("approver"), await stage.person("approver")];
    const [other, viewer] = [await stage.person("approver"), await stage.person("viewer")];
    const tool = await stage.tool("wire");
    await stage.policy([{ tool, decision: "escalate", approvers: [first.email, second.email], minApprovals: 2 }]);
    const agent = await stage.agent(replies({ calls: [refund(tool, 5)] }), { tools: [tool] });
    const [item] = await stage.openItems(await stage.start({ agent }));
    await first.decide(item, { decision: "approve" });
    const [oldest] = await stage.openItems(known.runs[2] as string);
    const inboxes = [first, second, other, viewer].map(async ({ api }) => (await api.get("/dashboard/now")).inbox);
    const both = [{ id: oldest.id }, { id: item.id }];
    expect(await Promise.all(inboxes)).toMatchObject([
      { open: 2, mine: 1, items: [{ id: oldest.id }], oldestAt: oldest.createdAt },
      { open: 2, mine: 2, items: both },
      { open: 2, mine: 1 },
      { open: 2, mine: 0, items: both },
    ]);
  });

  test("load is held against the agent's slots, and priority does not age the queue", async () => {
    const gate = latch();
    const agent = await stage.agent(() => gate.opened.then(() => "Done."), { maxConcurrent: 2 });
    const began = new Date().toISOString();
    for (let started = 0; started < 5; started++) await stage.start({ agent, priority: 5 });
    await stage
      .until(async () => (await get("/dashboard/now")).load[0])
      .toEqual({ agent, scripted: false, working: 2, queued: 3, waiting: 0, maxConcurrent: 2 });
    await stage.server.api.post("/holds", { scope: "agent", name: known.wanderer });
    const { runs, health, load } = await get("/dashboard/now");
    gate.open();
    expect([runs.running + runs.queued, runs.waiting, health.holds]).toEqual([5, 2, 1]);
    expect(load).toContainEqual(expect.objectContaining({ agent: known.clerk, working: 0, waiting: 1 }));
    expect(health.oldestQueuedAt >= began).toBe(true);
  });

  test("the checklist follows what has been done", async () => {
    expect(await get("/dashboard/checklist")).toEqual({
      run: true,
      decision: true,
      agent: true,
      tool: true,
      policy: true,
      notifier: false,
      teammate: true,
    });
  });
});
