import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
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
