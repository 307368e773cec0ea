import { randomBytes } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { startScratchPostgres } from "@/scripts/scratch-postgres";
import { Teardown } from "@/server/boot/teardown";
import type { RunEvent } from "@/server/contract/events";
import { startModel } from "../support/model";
import { startWatchbill } from "../support/server";
import { simulateDisk } from "../support/simulated-disk";
import { latch, replies } from "../support/stage";
import { startTools } from "../support/tool";

/** Too long and too random to fit in the room that is left in a table's last page. */
const incompressible = () => randomBytes(60_000).toString("hex");

async function startOnOwnCluster() {
  const teardown = new Teardown();
  onTestFinished(() => teardown.run());
  const postgres = await startScratchPostgres();
  teardown.add(postgres.stop);
  const databaseUrl = postgres.url;
  const [server, model, tools] = await Promise.all([startWatchbill({ databaseUrl }), startModel(), startTools()]);
  const disk = await simulateDisk(databaseUrl);
  for (const stop of [model.close, tools.close, server.stop, disk.free]) teardown.add(stop);
  return { disk, server, model, tools };
}

test("a full disk makes the server unhealthy, and a tool's answer is kept until there is room", async () => {
  const { disk, server, model, tools } = await startOnOwnCluster();
  const { api } = server;
  const health = async () => (await fetch(`${server.url}/health`)).status;

  const receipt = incompressible();
  const filled = latch();
  tools.script("pay", () => filled.opened.then(() => ({ body: { receipt } })));
  model.script("clerk", replies({ calls: [{ tool: "pay", args: { amount: 120 } }] }));
  const connector = { type: "openai", baseUrl: model.baseUrl, model: "clerk" };
  await api.post("/apply", {
    resources: [
      { kind: "Tool", name: "pay", connector: { type: "http", url: tools.url("pay") } },
      { kind: "Agent", name: "clerk", connector, tools: ["pay"] },
      { kind: "Policy", name: "payments", rules: [{ name: "all", tool: "pay", decision: "approve" }] },
    ],
  });
  const { id } = await api.post("/runs", { agent: "clerk", task: "Pay the invoice" });
  await expect.poll(() => tools.calls("pay")).toHaveLength(1);
  expect(await health()).toBe(200);

  await disk.fill();
  filled.open();
  await expect.poll(disk.refusals).toBeGreaterThan(0);
  await expect.poll(health).toBe(503);

  // Reads go on, new work is refused, and neither makes the server look well again.
  expect((await api.get(`/runs/${id}`)).status).toBe("running");
  const refused = await api.send("POST", "/runs", { agent: "clerk", task: incompressible() });
  expect(refused.status).toBeGreaterThanOrEqual(500);
  expect(await health()).toBe(503);

  await disk.free();
  await expect.poll(async () => (await api.get(`/runs/${id}`)).status).toBe("succeeded");
  await expect.poll(health).toBe(200);
  const events: RunEvent[] = (await api.get(`/runs/${id}/events`)).items;
  const results = events.flatMap((event) => (event.type === "call.succeeded" ? event.data.result : []));
  expect(results.map((result) => result.includes(receipt))).toEqual([true]);
  expect(model.requests().at(-1)?.toolResults[0]).toContain(receipt.slice(0, 100));
  expect(tools.calls("pay")).toHaveLength(1);
  expect((await api.get("/escalations")).items).toEqual([]);
  expect((await api.get("/runs")).items).toHaveLength(1);
});
