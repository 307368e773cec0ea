import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { z } from "zod";
import { hasEnded, type Run } from "@/server/contract/runs";
import type { Progress } from "@/server/contract/steps";
import { startModel } from "@/tests/support/model";
import type { ServerHandle } from "@/tests/support/server-handle";
import { withBenchServer } from "./support/bench-server";
import { applyMappers, mapRequest } from "./support/mapping";
import { describeMachine } from "./support/sampling";

const TARGETS = { itemsPerSecond: 50, growth: 12, peakMb: 600 };

const { items: largest } = z
  .object({ items: z.coerce.number().int().min(10).default(10_000) })
  .parse(parseArgs({ options: { items: { type: "string" } } }).values);

async function peakMb(pid: number | undefined): Promise<number> {
  return Number(/VmHWM:\s+(\d+)/.exec(await readFile(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Seconds from sending the request until the run has succeeded, with every output checked. */
async function timeRun({ api }: ServerHandle, count: number): Promise<number> {
  const items = Array.from({ length: count }, (_, index) => `ticket ${index}`);
  const startedAt = performance.now();
  const { id } = await api.post<Run>("/runs", mapRequest(items));
  while (!hasEnded((await api.get<Progress>(`/runs/${id}/progress`)).status)) await sleep(250);
  const seconds = (performance.now() - startedAt) / 1000;

  const run = await api.get<Run>(`/runs/${id}`);
  const outputs = z.object({ outputs: z.array(z.object({ output: z.string().nullable() })) }).parse(run.result).outputs;
  if (run.status !== "succeeded" || items.some((item, index) => outputs[index]?.output !== `labelled ${item}`)) {
    throw new Error(`The run ended ${run.status} or with wrong outputs: ${run.failure?.message}`);
  }
  console.log(`${count} items: ${seconds.toFixed(1)} s, ${(count / seconds).toFixed(0)} items/s`);
  return seconds;
}

const model = await startModel();
console.log(describeMachine());

const figures = await withBenchServer(async (server) => {
  await applyMappers(server.api, model);
  // Without this, compiling hot code would slow the small run and flatter the ratio.
  console.log("Warming up.");
  await timeRun(server, Math.ceil(largest / 20));
  const small = await timeRun(server, Math.ceil(largest / 10));
  const large = await timeRun(server, largest);
  return { itemsPerSecond: largest / large, growth: large / small, peakMb: await peakMb(server.pid()) };
});
await model.close();

const rows = [
  [
    "items/s",
    figures.itemsPerSecond,
    `at least ${TARGETS.itemsPerSecond}`,
    figures.itemsPerSecond >= TARGETS.itemsPerSecond,
  ],
  ["time for ten times the items", figures.growth, `at most ${TARGETS.growth}`, figures.growth <= TARGETS.growth],
  ["server's peak memory, MB", figures.peakMb, `under ${TARGETS.peakMb}`, figures.peakMb < TARGETS.peakMb],
] as const;
for (const [name, value, target, met] of rows)
  console.log(`${name}: ${value.toFixed(1)} (${target}) ${met ? "met" : "MISSED"}`);
process.exitCode = rows.every(([, , , met]) => met) ? 0 : 1;
