import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { packageRoot } from "@/server/boot/package-root";
import type { TestApi } from "../support/api";

/** The sample team's large refund is held, edited and run once, by the shop's own ledger. */
export async function expectRefundStory(api: TestApi, dataDir: string) {
  async function refunds() {
    const lines = await readFile(join(dataDir, "sample-shop.jsonl"), "utf8").catch(() => "");
    return lines
      .split("\n")
      .filter((line) => line.includes('"shop_refund"'))
      .map((line) => JSON.parse(line).args);
  }
  await api.post("/samples");
  const { id } = await api.post("/runs", { task: "Refund 5000 on order 1042", agent: "sample-refund-clerk" });
  const held = async () => (await api.get(`/escalations?status=open&runId=${id}`)).items;
  await expect.poll(held).toHaveLength(1);
  expect(await refunds()).toEqual([]);

  const args = { order: "1042", amount: 800 };
  await api.post(`/escalations/${(await held())[0].id}/decision`, { decision: "approve", args, comment: "A dent" });
  await expect.poll(async () => (await api.get(`/runs/${id}`)).status).toBe("succeeded");
  expect(await refunds()).toEqual([args]);
}

async function routes() {
  const files = await readdir(join(packageRoot, "app"), { recursive: true });
  return files
    .filter((file) => file.endsWith("page.tsx"))
    .map((file) => dirname(`/${file.replace(/\(\w+\)\//g, "").replace(/\[\w+\]/g, "sample")}`));
}

/** Every page of the source tree is served, and so is every file that those pages name. */
export async function expectConsole(url: string) {
  async function get(path: string) {
    const response = await fetch(url + path);
    expect(response.status, path).toBe(200);
    return response.text();
  }
  const files = new Set(["/icon.svg"]);
  for (const route of await routes()) {
    const page = await get(route);
    expect(page, route).toMatch(/<title>[^<]*Watchbill/);
    for (const [file] of page.matchAll(/\/_next\/static\/[^"\\]+/g)) files.add(file);
  }
  for (const file of files) await get(file);
  for (const kind of [".js", ".css", ".woff2"]) expect([...files]).toContainEqual(expect.stringContaining(kind));
}
