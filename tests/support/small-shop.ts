import { setTimeout as sleep } from "node:timers/promises";
import type { TestApi } from "./api";

export const SHOP_ADMIN = { name: "Admin", email: "admin@example.com", password: "correct horse battery" };
export const SHOP_SECRET = { name: "shop-key", value: "not a real key" };

export type SmallShop = { finishedRun: string; waitingRun: string; gateCall: string };

async function runUntil(api: TestApi, task: string, status: string): Promise<string> {
  const { id } = await api.post("/runs", { task, agent: "sample-refund-clerk" });
  const deadline = Date.now() + 60_000;
  while ((await api.get(`/runs/${id}`)).status !== status) {
    if (Date.now() > deadline) throw new Error(`"${task}" did not become ${status}.`);
    await sleep(50);
  }
  return id;
}

/**
 * Fills a new server with one of each thing that must outlive a backup or an upgrade. It uses the sample team, whose
 * address is the same on every machine.
 */
export async function openSmallShop(api: TestApi): Promise<SmallShop> {
  await api.post("/users", { ...SHOP_ADMIN, role: "admin" });
  await api.put(`/secrets/${SHOP_SECRET.name}`, { value: SHOP_SECRET.value });
  await api.post("/samples");
  const connector = { type: "external" };
  const resources = [
    { kind: "Tool", name: "pay", connector },
    { kind: "Agent", name: "payer", connector, tools: ["pay"] },
  ];
  await api.post("/apply", { resources });
  const args = { amount: 70, note: "Tab\t, line\n\\., backslash \\N, 😀" };
  const [finishedRun, waitingRun, asked] = await Promise.all([
    runUntil(api, "Refund order 1043", "succeeded"),
    runUntil(api, "Refund order 1042", "waiting"),
    api.post("/gate", { agent: "payer", session: "s1", callId: "c1", tool: "pay", args }),
  ]);
  return { finishedRun, waitingRun, gateCall: asked.id };
}
