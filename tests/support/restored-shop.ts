import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { signIn } from "./accounts";
import type { Watchbill } from "./server";
import { SHOP_ADMIN, SHOP_SECRET, type SmallShop } from "./small-shop";
import { startTools } from "./tool";

async function expectSecretToOpen({ api }: Watchbill) {
  const tools = await startTools();
  onTestFinished(tools.close);
  const connector = { type: "http", url: tools.url("probe"), headers: { "x-key": { secret: SHOP_SECRET.name } } };
  await api.post("/apply", { resources: [{ kind: "Tool", name: "probe", effect: "read", connector }] });
  const steps = [{ name: "probe", action: { tool: "probe", args: {} } }];
  await api.post("/runs", { task: "Probe", pattern: "saga", steps });
  await expect.poll(() => tools.calls()[0]?.headers["x-key"]).toBe(SHOP_SECRET.value);
}

/** Takes a server that was restored from a backup of the small shop through all that was waiting in it. */
export async function expectShopToCarryOn(server: Watchbill, { finishedRun, waitingRun, gateCall }: SmallShop) {
  const { api } = server;
  const ledger = join(server.dataDir, "sample-shop.jsonl");
  expect((await signIn(server, SHOP_ADMIN.email, SHOP_ADMIN.password)).status).toBe(200);
  expect(await api.get(`/runs/${finishedRun}`)).toMatchObject({ output: expect.stringContaining("Refunded 40") });
  expect((await api.get("/holds")).items).toMatchObject([
    { scope: "all", reason: expect.stringContaining("Restored from a backup of") },
  ]);

  const { items } = await api.get("/escalations?status=open");
  const restored = { reason: expect.stringContaining("restored from a backup") };
  expect(items).toMatchObject([restored, restored]);
  for (const { id } of items) await api.post(`/escalations/${id}/decision`, { decision: "approve", comment: "Fine" });
  expect((await api.send("POST", `/gate/${gateCall}/claim`, {})).status).toBe(409);
  expect((await api.get(`/runs/${waitingRun}`)).delegations).toMatchObject([{ state: "queued" }]);
  expect(existsSync(ledger)).toBe(false);

  await api.post("/holds/lift", { scope: "all" });
  expect(await api.get(`/gate/${gateCall}`)).toMatchObject({
    decision: "approve",
    args: { amount: 70, note: "Tab\t, line\n\\., backslash \\N, 😀" },
  });
  await api.post(`/gate/${gateCall}/claim`);
  await expectSecretToOpen(server);
  // Policy approves the mail, but it may have gone out since the backup was taken.
  const open = async () => (await api.get("/escalations?status=open")).items;
  await expect.poll(open).toMatchObject([{ ...restored, call: { tool: "shop_send_email" } }]);
  await api.post(`/escalations/${(await open())[0].id}/decision`, { decision: "approve" });
  await expect.poll(async () => (await api.get(`/runs/${waitingRun}`)).status).toBe("succeeded");
  const effects = (await readFile(ledger, "utf8")).trim().split("\n");
  expect(effects.map((line) => JSON.parse(line))).toMatchObject([
    { tool: "shop_refund", args: { order: "1042", amount: 5000 } },
    { tool: "shop_send_email" },
  ]);
  expect(await api.get("/audit/verify")).toMatchObject({ ok: true });
}
