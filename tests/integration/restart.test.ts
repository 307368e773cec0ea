import { expect, test } from "vitest";
import { startWatchbill } from "../support/server";
import { latch, refund, replies, useStage } from "../support/stage";

const stage = useStage();

async function crash() {
  await stage.server.kill();
  await stage.server.restart();
}

async function runOneCall(tool: string) {
  const agent = await stage.agent(replies({ calls: [refund(tool, 5000)] }), { tools: [tool] });
  return { agent, id: await stage.start({ agent }) };
}

test("items that wait through a crash can be approved or rejected after it", async () => {
  const [approved, rejected] = [await stage.refundTool(), await stage.refundTool()];
  const [first, second] = [await runOneCall(approved), await runOneCall(rejected)];
  const [[toApprove], [toReject]] = [await stage.openItems(first.id), await stage.openItems(second.id)];
  await stage.server.kill();
  // Another release has other workflow code. A waiting run must not depend on any of DBOS's rows.
  await stage.server.sql("DELETE FROM dbos.workflow_status");
  await stage.server.restart();

  await stage.decide(toApprove, { decision: "approve", args: { order: "1042", amount: 800 } });
  await stage.decide(toReject, { decision: "reject" });
  await stage.reaches(first.id, "succeeded");
  await stage.reaches(second.id, "succeeded");
  expect([stage.sent(approved), stage.sent(rejected)]).toEqual([[{ order: "1042", amount: 800 }], []]);
  expect(stage.model.requests(first.agent)).toHaveLength(2);
});

test("after a crash in mid-call, a write goes to a person and an idempotent call is sent again", async () => {
  const answers = [{ hang: true }, {}];
  const write = await stage.allowedTool("write", {}, () => ({ hang: true }));
  const put = await stage.allowedTool("put", { effect: "idempotent" }, () => answers.shift() ?? {});
  const [writing, putting] = [await runOneCall(write), await runOneCall(put)];
  await stage.until(() => [stage.sent(write).length, stage.sent(put).length]).toEqual([1, 1]);
  await crash();

  await stage.reaches(putting.id, "succeeded");
  const [first, second] = stage.tools.calls(put);
  expect(second.key).toBe(first.key);
  await stage.reaches(writing.id, "waiting");
  expect(await stage.openItems(writing.id)).toMatchObject([{ kind: "unknown_outcome" }]);
  expect(stage.sent(write)).toHaveLength(1);
});

test("a reply that a crash cut short is asked for again, and what it cost is estimated", async () => {
  const answers = [{ text: "The first half", hang: true }, "The whole answer"];
  const id = await stage.start({ agent: await stage.agent(() => answers.shift() ?? "") });
  await stage.until(() => stage.logged(id, "turn.streamed")).toHaveLength(1);
  await crash();
  expect((await stage.reaches(id, "succeeded")).output).toBe("The whole answer");
  expect(await stage.logged(id, "turn.interrupted")).toMatchObject([{ usage: { outputTokens: 4, estimated: true } }]);
});

test("a clean shutdown lets a write finish, so that nobody has to be asked", async () => {
  const answer = latch();
  const tool = await stage.allowedTool("slow", {}, () => answer.opened.then(() => ({ body: "paid" })));
  const { agent, id } = await runOneCall(tool);
  const answers = [{ hang: true }, "Done."];
  const talker = await stage.agent(() => answers.shift() ?? "");
  const talking = await stage.start({ agent: talker });
  await stage.until(() => [stage.sent(tool).length, stage.model.requests(talker).length]).toEqual([1, 1]);

  const stopped = stage.server.stop();
  await stage.until(() => stage.model.requests(talker)[0].closed).toBe(true);
  answer.open();
  await stopped;
  await stage.server.restart();

  await stage.reaches(id, "succeeded");
  await stage.reaches(talking, "succeeded");
  expect([stage.told(agent), await stage.allItems(id)]).toEqual([["paid"], []]);
});

test("a cancel on one replica closes the request that another is making", async () => {
  const other = await startWatchbill({ databaseUrl: stage.server.databaseUrl });
  try {
    const agent = await stage.agent(() => ({ hang: true }));
    const id = await stage.start({ agent });
    await stage.until(() => stage.model.requests(agent)).toHaveLength(1);
    await other.api.post(`/runs/${id}/signal`, { type: "cancel" });
    await stage.until(() => stage.model.requests(agent)[0].closed).toBe(true);
  } finally {
    await other.stop();
  }
});
