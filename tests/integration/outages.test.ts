import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createMigratedDatabase } from "../support/postgres";
import type { Env } from "../support/server-process";
import { latch, refund, replies, useStage } from "../support/stage";

/** Stands between the server and Postgres. */
const wire = { down: false, loseCommitAfter: null as string | null, sockets: new Set<Socket>() };
const relay = createServer();
const env: Env = {};

beforeAll(async () => {
  const url = new URL(await createMigratedDatabase());
  const port = Number(url.port);
  relay.on("connection", (near) => {
    if (wire.down) return void near.destroy();
    const far = connect(port, "127.0.0.1");
    let doomed = false;
    near.on("data", (bytes) => {
      if (wire.loseCommitAfter && bytes.includes(wire.loseCommitAfter)) [doomed, wire.loseCommitAfter] = [true, null];
      far.write(bytes);
    });
    far.on("data", (bytes) => (doomed && bytes.includes("COMMIT\0") ? near.destroy() : near.write(bytes)));
    wire.sockets.add(near);
    near
      .setNoDelay()
      .on("error", () => {})
      .on("close", () => far.destroy());
    far
      .setNoDelay()
      .on("error", () => {})
      .on("close", () => near.end());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = String((relay.address() as AddressInfo).port);
  env.DATABASE_URL = url.href;
});
afterAll(() => void relay.close());

const stage = useStage(env);

const health = async () => (await fetch(`${stage.server.url}/health`)).status;

async function runOneCall(tool: string) {
  const agent = await stage.agent(replies({ calls: [refund(tool, 5)] }), { tools: [tool] });
  return { agent, id: await stage.start({ agent }) };
}

test("a tool's answer that comes while the database is away is stored when it is back", async () => {
  const answer = latch();
  const tool = await stage.allowedTool("pay", {}, () => answer.opened.then(() => ({ body: "paid" })));
  const { agent, id } = await runOneCall(tool);
  await stage.until(() => stage.sent(tool)).toHaveLength(1);

  wire.down = true;
  for (const socket of wire.sockets) socket.destroy();
  answer.open();
  await stage.until(() => stage.tools.calls(tool)[0].closed).toBe(true);
  await stage.until(health).toBe(503);
  wire.down = false;

  await stage.until(health).toBe(200);
  await stage.reaches(id, "succeeded");
  expect([stage.sent(tool).length, stage.told(agent)]).toEqual([1, ["paid"]]);
});

test("a commit whose answer is lost is not made twice, and its write waits for a person", async () => {
  const tool = await stage.allowedTool("pay");
  wire.loseCommitAfter = "call.started";
  const { id } = await runOneCall(tool);
  const [item] = await stage.openItems(id);
  expect([item.kind, stage.sent(tool)]).toEqual(["unknown_outcome", []]);

  await stage.decide(item, { decision: "retry" });
  await stage.reaches(id, "succeeded");
  expect(await stage.logged(id, "call.proposed")).toHaveLength(1);
  expect(stage.sent(tool)).toHaveLength(1);
});
