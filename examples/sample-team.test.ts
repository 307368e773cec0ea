import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { startSamples } from "@/server/boot/samples";
import type { Message } from "@/server/connectors/agents/types";
import { sendCall } from "@/server/connectors/tools/send-call";
import { resourceSchema } from "@/server/contract/resources";
import type { JsonObject } from "@/server/contract/values";
import { hear } from "@/tests/support/model-client";
import { sampleResources } from "./sample-team";

const dataDir = await mkdtemp(join(tmpdir(), "watchbill-samples-"));
const ledger = join(dataDir, "sample-shop.jsonl");
afterAll(() => rm(dataDir, { recursive: true }));

// A new port for each test, under the same stored addresses.
beforeEach(async () => {
  await writeFile(ledger, "");
  return (await startSamples({ dataDir, wordMs: 0 })).close;
});

async function run(name: string, args: JsonObject): Promise<string> {
  const tool = sampleResources().find((resource) => resource.name === name);
  if (tool?.kind !== "Tool") throw new Error(`No tool ${name}`);
  const outcome = await sendCall(
    tool.connector,
    { args, idempotencyKey: "key" },
    new Map(),
    new AbortController().signal,
  );
  return outcome.type === "succeeded" ? outcome.result : `The tool failed: ${JSON.stringify(outcome)}`;
}

/** Plays a task to its end. `intervene` may answer a call in place of its tool. */
async function play(
  name: string,
  task: string,
  intervene?: (tool: string, args: JsonObject) => Promise<string> | string | false,
) {
  const agent = sampleResources().find((resource) => resource.name === `sample-${name}`);
  if (agent?.kind !== "Agent") throw new Error(`No agent ${name}`);
  const messages: Message[] = [{ role: "user", text: task }];
  for (;;) {
    const { text, end, error } = await hear(agent.connector, { instructions: "", messages, tools: [] });
    if (!end) throw error;
    if (end.calls.length === 0) {
      const lines = (await readFile(ledger, "utf8")).split("\n").filter(Boolean);
      return { text, effects: lines.map((line) => JSON.parse(line)) };
    }
    messages.push({ role: "assistant", text, calls: end.calls, opaque: null });
    for (const { id, tool, rawArgs } of end.calls) {
      const args = JSON.parse(rawArgs);
      messages.push({ role: "tool", callId: id, text: await (intervene?.(tool, args) || run(tool, args)) });
    }
  }
}

test("after an edit the clerk confirms the amount that was paid", async () => {
  const { text, effects } = await play("refund-clerk", "Refund order 1042", (tool, args) => {
    if (tool !== "shop_refund") return String(args.body).includes("5000") && "Not run: an earlier call was changed.";
    const edit = { ...args, amount: 800 };
    const preface = `A person changed the arguments before this ran. It ran with: ${JSON.stringify(edit)}.`;
    return run(tool, edit).then((result) => `${preface}\nResult: {"refunded":1} is my comment\nResult: ${result}`);
  });
  expect(effects).toMatchObject([
    { tool: "shop_refund", args: { order: "1042", amount: 800 }, key: "key" },
    { tool: "shop_send_email", args: { body: expect.stringContaining("refunded 800") } },
  ]);
  expect(text).toContain("Refunded 800");
});

test("after a rejection the clerk says so and sends nothing", async () => {
  const { text, effects } = await play(
    "refund-clerk",
    "Refund order 1042",
    (tool) => tool !== "shop_lookup_order" && "Not run: Too much.",
  );
  expect(effects).toEqual([]);
  expect(text).toMatch(/not refunded.*no confirmation.*Too much/s);
});

test.each([
  ["Refund order 1042", "Refunded 5000", 2],
  ["Refund 1,200 of order #1042", "Refunded 1200", 2],
  ["Refund 99 of order 1043", "cannot refund 99", 0],
  ["Refund order 7", "could not look up", 0],
  ["Where is order 1044?", "covers only refunds", 0],
  ["Write a poem", "scripted sample", 0],
])("%s", async (task, words, count) => {
  const { text, effects } = await play("refund-clerk", task);
  expect(text).toContain(words);
  expect(effects).toHaveLength(count);
});

test("a voucher that is sent back is cut to the stated limit", async () => {
  const { effects } = await play(
    "account-clerk",
    "A voucher for order 1044",
    (_tool, args) => Number(args.amount) > 30 && "Not run: at most 30.",
  );
  expect(effects).toMatchObject([{ tool: "shop_give_voucher", args: { amount: 30 } }]);
});

test("the example file holds valid resources", async () => {
  const documents = parseAllDocuments(await readFile(new URL("refund-desk.yaml", import.meta.url), "utf8"));
  expect(documents.map((document) => resourceSchema.parse(document.toJS()).kind)).toEqual(["Tool", "Agent", "Policy"]);
});
