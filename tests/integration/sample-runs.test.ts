import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { SAMPLE_RUNS } from "@/examples/sample-team";
import { startWatchbill } from "../support/server";

const watchbill = await startWatchbill();
afterAll(() => watchbill.stop());

const { api } = watchbill;
await api.post("/samples");

const ledger = join(watchbill.dataDir, "sample-shop.jsonl");
beforeEach(() => writeFile(ledger, ""));

async function launch(order: string): Promise<string> {
  return (await api.post("/runs", SAMPLE_RUNS.find(({ request }) => request.task.includes(order))?.request)).id;
}

async function ending(id: string) {
  await expect.poll(async () => (await api.get(`/runs/${id}`)).status).toMatch(/succeeded|failed/);
  const lines = (await readFile(ledger, "utf8")).split("\n").filter(Boolean);
  return { ...(await api.get(`/runs/${id}`)), effects: lines.map((line) => JSON.parse(line)) };
}

function refundOf(amount: number) {
  return [
    { tool: "shop_refund", args: { amount } },
    { tool: "shop_send_email", args: { body: expect.stringContaining(`refunded ${amount} `) } },
  ];
}

test.each([
  [
    "edited",
    { decision: "approve", args: { order: "1042", amount: 800 }, comment: "A dent" },
    "Refunded 800",
    refundOf(800),
  ],
  ["approved", { decision: "approve", comment: "Fine" }, "Refunded 5000", refundOf(5000)],
  ["rejected", { decision: "reject", comment: "It works" }, "not refunded", []],
])("the large refund, %s after a restart", async (_name, decision, words, effects) => {
  const id = await launch("1042");
  const open = async () => (await api.get(`/escalations?status=open&runId=${id}`)).items;
  await expect.poll(open).toHaveLength(1);
  await watchbill.restart();
  await api.post(`/escalations/${(await open())[0].id}/decision`, decision);
  expect(await ending(id)).toMatchObject({ status: "succeeded", output: expect.stringContaining(words), effects });
});

test.each([
  ["approve", "1043", { status: "succeeded", effects: refundOf(40) }],
  ["revise", "1044", { status: "succeeded", effects: [{ tool: "shop_give_voucher", args: { amount: 50 } }] }],
  ["block", "1045", { status: "failed", failure: { reason: "blocked" }, effects: [] }],
])("the sample that shows %s", async (_verdict, order, expected) => {
  expect(await ending(await launch(order))).toMatchObject(expected);
});

const PATIENCE = { timeout: 45_000 };

async function rehearse(agent: string): Promise<string> {
  return (await api.post("/runs", SAMPLE_RUNS.find(({ request }) => request.agent === `sample-${agent}`)?.request)).id;
}

async function reach(id: string, status: string) {
  await vi.waitFor(async () => expect((await api.get(`/runs/${id}`)).status).toBe(status), PATIENCE);
  const run = await api.get(`/runs/${id}`);
  return {
    output: run.output,
    agents: run.delegations.map(({ agent }: { agent: string }) => agent.replace("sample-", "")),
    rungs: run.interventions.map(({ reason, action }: { reason: string; action: string }) => `${reason} ${action}`),
    open: (await api.get(`/escalations?status=open&runId=${id}`)).items,
  };
}

test.concurrent.each([
  ["drifter", ["off_topic correct"], [], "thirty days"],
  ["looper", ["loop correct"], [], "nine days late"],
  ["pretender", ["invalid_answer correct"], [], "returned unopened"],
  ["skimper", ["quality_below_threshold correct"], [], "thirty days"],
  ["staller", ["idle redirect"], ["understudy"], "thirty days"],
  ["overspender", ["budget_exceeded wrap_up", "budget_exceeded redirect"], ["understudy"], "thirty days"],
  ["lead", [], ["understudy"], "Dear customer,\n\nUnder the shop's"],
])("the %s shows its rungs", async (agent, rungs, others, words) => {
  expect(await reach(await rehearse(agent), "succeeded")).toEqual({
    output: expect.stringContaining(words),
    agents: [agent, ...others],
    rungs,
    open: [],
  });
});

test.concurrent("the drifter is stopped while it is still talking", async () => {
  const id = await rehearse("drifter");
  await reach(id, "succeeded");
  expect((await api.get(`/runs/${id}/events`)).items).toContainEqual(
    expect.objectContaining({ type: "turn.interrupted" }),
  );
});

test.concurrent("the ramblers end in the inbox, and a comment brings them round", async () => {
  const id = await rehearse("rambler");
  const stuck = await reach(id, "waiting");
  expect(stuck).toMatchObject({
    agents: ["rambler", "second-rambler"],
    rungs: ["off_topic correct", "off_topic redirect", "off_topic correct", "off_topic escalate"],
    open: [{ kind: "stuck" }],
  });
  await api.post(`/escalations/${stuck.open[0].id}/decision`, { decision: "retry", comment: "Returns, please" });
  expect((await reach(id, "succeeded")).output).toContain("thirty days");
});

test.concurrent("the auditor is paused, and carries on", async () => {
  const id = await rehearse("auditor");
  const { open, rungs } = await reach(id, "waiting");
  expect([rungs, open]).toMatchObject([["long_work escalate"], [{ kind: "stuck", carriesOn: true }]]);
  await api.post(`/escalations/${open[0].id}/decision`, { decision: "retry" });
  expect(await reach(id, "succeeded")).toMatchObject({
    output: "I found 4 orders, which come to 5715.",
    agents: ["auditor"],
  });
});

test.concurrent("the trainee's answer is held, and is better once sent back", async () => {
  const id = await rehearse("trainee");
  const [first] = (await reach(id, "waiting")).open;
  expect(first).toMatchObject({ kind: "review", lastOutput: expect.stringContaining("double refund") });
  await api.post(`/escalations/${first.id}/decision`, { decision: "retry" });
  const [second] = (await reach(id, "waiting")).open;
  await api.post(`/escalations/${second.id}/decision`, { decision: "approve" });
  expect((await reach(id, "succeeded")).output).toContain("thirty days");
});

test("a sample shows the same after its failures have sunk the agent's trust", async () => {
  await Promise.all(Array.from({ length: 6 }, async () => ending(await launch("1045"))));
  const { trust } = await api.get("/agents/sample-account-clerk");
  expect(Math.min(...trust.map(({ score }: { score: number }) => score))).toBeLessThan(0.4);
  expect(await ending(await launch("1045"))).toMatchObject({ failure: { reason: "blocked" } });
  expect(await ending(await launch("1044"))).toMatchObject({ status: "succeeded" });
});

test("no rehearsal catches a task that is routed", async () => {
  const { id } = await api.post("/runs", { task: "Explain the returns policy, and correct any vague answer" });
  expect(await reach(id, "waiting")).toMatchObject({ agents: [], open: [{ kind: "stuck" }] });
});

test("removing the team keeps a sample that is in use, with what that sample uses", async () => {
  await api.post("/apply", { resources: [{ kind: "Thresholds", name: "mine", reviewer: "sample-looper" }] });
  const { kept } = await api.delete("/samples");
  expect(kept.map(({ name }: { name: string }) => name)).toEqual(["shop_lookup_order", "sample-looper"]);
});
