import { expect, test } from "vitest";
import { outsideAgent } from "../support/outside";
import { QUICK_SWEEP } from "../support/server";
import { latch, refund, replies, useStage } from "../support/stage";

const stage = useStage(QUICK_SWEEP);
const outlived = async (id: string) =>
  (await stage.run(id)).outlivedCalls.map(({ status }: { status: string }) => status).sort();

/** A run that is cancelled while its one payment is out. The tool answers with `status` once it is let. */
async function cancelledWhilePaying(status: number) {
  const answer = latch();
  const tool = await stage.refundTool(() => answer.opened.then(() => ({ status })));
  const id = await stage.start({ agent: await stage.agent(replies({ calls: [refund(tool, 10)] }), { tools: [tool] }) });
  await stage.until(() => stage.sent(tool)).toHaveLength(1);
  expect((await stage.signal(id, { type: "cancel" })).body).toMatchObject({
    status: "cancelled",
    outlivedCalls: [{ tool, status: "running" }],
  });
  return { id, tool, answer };
}

test("the payments that are out when a map fails are awaited, and one with no answer gets an item", async () => {
  const [allOut, answer] = [latch(), latch()];
  const tool = await stage.refundTool(async ({ order }) => {
    if (stage.sent(tool).length === 3) allOut.open();
    await answer.opened;
    return order === "c" ? { reset: true } : { body: `Paid ${order}` };
  });
  const agent = await stage.agent(
    async ({ messages }) => {
      const order = messages.at(-1)?.content?.at(-1) ?? "";
      if (order === "d") await allOut.opened;
      return { calls: [refund(tool, order === "d" ? 200_000 : 10, order)] };
    },
    { tools: [tool], maxConcurrent: 4 },
  );
  const id = await stage.start({
    pattern: "map_reduce",
    items: ["a", "b", "c", "d"],
    map: { agent, task: "Pay {{ item }}" },
    reduce: { agent },
    concurrency: 4,
    maxFailures: 0,
  });
  await stage.reaches(id, "failed");
  expect(await outlived(id)).toEqual(["running", "running", "running"]);

  answer.open();
  await stage.until(() => outlived(id)).toEqual(["succeeded", "succeeded", "unknown"]);
  const [item] = await stage.openItems(id);
  expect(item).toMatchObject({
    kind: "unknown_outcome",
    allowed: ["approve", "reject"],
    call: { args: { order: "c" } },
  });
  expect((await stage.decide(item, { decision: "retry" })).status).toBe(400);
  await stage.decide(item, { decision: "approve", output: "Paid c" });
  expect(await outlived(id)).toEqual(["succeeded", "succeeded", "succeeded"]);
  expect([(await stage.run(id)).status, stage.sent(tool).length]).toEqual(["failed", 3]);
});

test("a crash while the answer is awaited leaves an item", async () => {
  const { id, tool } = await cancelledWhilePaying(200);
  await stage.server.kill();
  await stage.server.restart();
  expect(await stage.openItems(id)).toMatchObject([{ kind: "unknown_outcome", allowed: ["approve", "reject"] }]);
  expect(stage.sent(tool)).toHaveLength(1);
});

test("the run cannot be redacted until the answer has been recorded", async () => {
  const { id, answer } = await cancelledWhilePaying(402);
  const redact = () =>
    stage.server.api.send("POST", `/runs/${id}/redaction`, { text: "Do the task", reason: "A leak" });
  expect(await redact()).toMatchObject({ status: 409, body: { message: expect.stringContaining("yet to answer") } });
  answer.open();
  await stage.until(() => outlived(id)).toEqual(["failed"]);
  expect((await redact()).status).toBe(200);
});

test("an item about a lost answer stays open through a cancel", async () => {
  const tool = await stage.refundTool(() => ({ status: 503 }));
  const id = await stage.start({ agent: await stage.agent(replies({ calls: [refund(tool, 10)] }), { tools: [tool] }) });
  const [item] = await stage.openItems(id);
  await stage.signal(id, { type: "cancel" });
  expect(await stage.openItems(id)).toMatchObject([{ id: item.id, allowed: ["approve", "reject"] }]);
});

test("a compensation does not overtake an effect that is still out", async () => {
  const answer = latch();
  const tool = await stage.refundTool(({ order }) => (order === "do" ? answer.opened.then(() => ({})) : {}));
  const agent = await stage.agent(replies({ calls: [refund(tool, 10, "do")] }), { tools: [tool] });
  const steps = [
    { name: "book", action: refund(tool, 10, "book"), compensation: refund(tool, 10, "undo") },
    { name: "pay", action: { agent, task: "Pay" } },
  ];
  const id = await stage.start({ pattern: "saga", steps });
  await stage.until(() => stage.sent(tool)).toHaveLength(2);
  await stage.signal(id, { type: "cancel" });
  await stage.until(async () => (await stage.run(id)).delegations.at(-1).state).toBe("waiting");
  expect([(await stage.run(id)).status, stage.sent(tool).length]).toEqual(["running", 2]);
  answer.open();
  await stage.reaches(id, "cancelled");
  expect(stage.sent(tool)).toMatchObject([{ order: "book" }, { order: "do" }, { order: "undo" }]);
});

test("a success that is reported after a person gave the call up is recorded, and counts again", async () => {
  const limits = [{ name: "cap", tool: "$tool", sum: "args.amount", per: "agent", max: 1000, decision: "block" }];
  const { ask, claim, report } = await outsideAgent(stage, { limits });
  const call = await ask(900);
  await claim(call);
  await stage.signal(call.runId, { type: "cancel" });
  await stage.decide((await stage.openItems(call.runId))[0], { decision: "reject" });
  await report(call, { ok: true });
  expect(await outlived(call.runId)).toEqual(["succeeded"]);
  expect((await ask(200, { session: "next" })).reason).toContain("to 1100, above");
});
