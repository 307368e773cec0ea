// One contender, in a process of its own so that its heap and its hooks slow no other.
import { sample } from "../support/sampling";
import { ANSWER, type RunOnce, type Setting } from "./workload";

export type Order = { count: number; atOnce: number };
export type Batch = { seconds: number; times: number[] };

// A library that reached for the internet would spoil its own figure, and should not do so unasked.
const { fetch: realFetch } = globalThis;
globalThis.fetch = (target, init) => {
  const { hostname } = new URL(target instanceof Request ? target.url : target);
  if (hostname === "127.0.0.1") return realFetch(target, init);
  console.error(`A contender tried to reach ${hostname}.`);
  process.exit(1);
};

const [module = "", setting = ""] = process.argv.slice(2);
const { prepare } = (await import(module)) as { prepare(setting: Setting): Promise<RunOnce> };
const runOnce = await prepare(JSON.parse(setting));

async function timeOne(): Promise<number> {
  const began = performance.now();
  const answer = await runOnce();
  if (answer !== ANSWER) throw new Error(`${module} answered: ${answer}`);
  return performance.now() - began;
}

process.on("message", async ({ count, atOnce }: Order) => {
  const began = performance.now();
  const times = await sample(count, atOnce, timeOne);
  process.send?.({ seconds: (performance.now() - began) / 1000, times } satisfies Batch);
});
process.on("disconnect", () => process.exit());
process.send?.("ready");
