import { parseArgs } from "node:util";
import { z } from "zod";
import type { Intervention } from "@/server/contract/supervision";
import type { TestApi } from "@/tests/support/api";
import { type ModelRequest, startModel } from "@/tests/support/model";
import { TASK } from "@/tests/support/prose";
import { type BreachCase, CASES, LIMIT_SECONDS } from "./breach-cases";
import { withBenchServer } from "./support/bench-server";
import { describeMachine, sample, spreadOf } from "./support/sampling";
import { until } from "./support/until";

const TARGET_P99_MS = 250;

const count = z.coerce.number().int().positive();
const { samples, "at-once": atOnce } = z
  .object({ samples: count.min(CASES.length).default(600), "at-once": count.default(20) })
  .parse(parseArgs({ options: { samples: { type: "string" }, "at-once": { type: "string" } } }).values);

type Trial = { request?: ModelRequest; breachAt?: number };
type Result = { name: string; ms: number; sinceTurnMs: number };

const model = await startModel();
const trials = new Map<string, Trial>();

function resourcesFor({ name, limits, stream }: BreachCase): object[] {
  model.script(name, (request) => {
    const trial = trials.get(request.lastText);
    if (!trial || trial.request) throw new Error("A trial is one request");
    trial.request = request;
    return { text: stream((breachAt) => Object.assign(trial, { breachAt })), hang: true };
  });
  return [
    { kind: "Agent", name, maxConcurrent: atOnce, connector: { type: "openai", baseUrl: model.baseUrl, model: name } },
    { kind: "Thresholds", name, maxCorrections: 0, ...limits },
  ];
}

async function measure(api: TestApi, index: number): Promise<Result> {
  const { name, reason } = CASES[index % CASES.length] as BreachCase;
  const task = `${TASK} (${index})`;
  const trial: Trial = {};
  trials.set(task, trial);
  const { id } = await api.post("/runs", { task, agent: name, thresholds: name });
  const closedAt = await until(`the connection of a ${name} trial to close`, () => trial.request?.closedAt);

  const made = await until<Intervention | undefined>("an intervention", async () => {
    return (await api.get(`/runs/${id}`)).interventions[0];
  });
  if (made.reason !== reason || made.action !== "escalate" || trial.breachAt === undefined) {
    throw new Error(`A ${name} trial was closed for something else: ${made.action}. ${made.message}`);
  }
  const { items } = await api.get<{ items: { type: string; at: string }[] }>(`/runs/${id}/events`);
  const turnAt = Date.parse(items.find(({ type }) => type === "turn.started")?.at ?? "");
  return { name, ms: closedAt - trial.breachAt, sinceTurnMs: closedAt - turnAt };
}

const results = await withBenchServer(async ({ api }) => {
  await api.post("/apply", { resources: CASES.flatMap(resourcesFor) });
  return sample(samples, atOnce, (index) => measure(api, index));
}).finally(() => model.close());

const of = (kind: string): Result[] => results.filter(({ name }) => name === kind);
const overall = spreadOf(results.map(({ ms }) => ms));
console.log(`From a breach to the connection closing, in ms as the model sees it. ${atOnce} runs at once, no warm-up.`);
console.log(describeMachine());
console.table({
  ...Object.fromEntries(CASES.map(({ name }) => [name, spreadOf(of(name).map(({ ms }) => ms))])),
  overall,
  "time, upper bound": spreadOf(of("time").map(({ sinceTurnMs }) => sinceTurnMs - LIMIT_SECONDS * 1000)),
});
console.log(
  "The model counts its time from the request's arrival. The server's clock starts earlier, so `time` reads low, even\n" +
    "below zero. Its upper bound counts from the turn.started event, which is written before that clock starts.",
);
const met = overall.p99 < TARGET_P99_MS;
console.log(`Target, p99 under ${TARGET_P99_MS} ms: ${met ? "met" : "missed"} at ${overall.p99} ms.`);
process.exitCode = met ? 0 : 1;
