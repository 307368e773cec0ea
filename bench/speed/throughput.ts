import { type ChildProcess, fork } from "node:child_process";
import { parseArgs } from "node:util";
import { withPostgres } from "../support/bench-postgres";
import { withBenchServer } from "../support/bench-server";
import { describeMachine, spreadOf } from "../support/sampling";
import type { Batch, Order } from "./contender";
import { type FarSide, startFarSide } from "./far-side";
import type { Setting } from "./workload";

const CONTENDERS = [
  { name: "floor", module: "./floor.ts", modelCalls: 2 },
  { name: "watchbill", module: "./watchbill.ts", modelCalls: 2 },
  { name: "langgraph", module: "../peers/agent.ts", modelCalls: 2 },
  { name: "langgraph-supervisor", module: "../peers/supervisor.ts", modelCalls: 4 },
];
const WARM_UP: Order = { count: 320, atOnce: 32 };
const ALONE: Order = { count: 30, atOnce: 1 };
const CROWD: Order = { count: 192, atOnce: 32 };
const NO_TRACING = { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" };

const { values } = parseArgs({ options: { rounds: { type: "string", default: "5" }, only: { type: "string" } } });

type Entrant = (typeof CONTENDERS)[number] & { child: ChildProcess; alone: number[]; rates: number[] };

function answerOf<Answer>(child: ChildProcess): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const failed = (code: number | null): void => reject(new Error(`A contender exited with ${code}.`));
    child.once("exit", failed).once("message", (answer) => {
      child.off("exit", failed);
      resolve(answer as Answer);
    });
  });
}

/** Also checks, by the far side's own count, that every run did all its work. */
async function measure({ name, child, modelCalls }: Entrant, order: Order, far: FarSide): Promise<Batch> {
  const [modelBefore, toolBefore] = [far.model.requests().length, far.tools.calls().length];
  child.send(order);
  const batch = await answerOf<Batch>(child);
  const [asked, called] = [far.model.requests().length - modelBefore, far.tools.calls().length - toolBefore];
  if (asked !== order.count * modelCalls || called !== order.count)
    throw new Error(`${order.count} runs of ${name} made ${asked} model calls and ${called} tool calls.`);
  return batch;
}

async function race(setting: Setting, far: FarSide): Promise<Entrant[]> {
  const entrants: Entrant[] = [];
  try {
    for (const contender of CONTENDERS.filter(({ name }) => (values.only ?? name) === name)) {
      const env = { ...process.env, ...NO_TRACING, NODE_ENV: "production" as const };
      const child = fork(new URL("./contender.ts", import.meta.url), [contender.module, JSON.stringify(setting)], {
        env,
      });
      entrants.push({ ...contender, child, alone: [], rates: [] });
      await answerOf(child);
    }
    for (const entrant of entrants) await measure(entrant, WARM_UP, far);
    for (let round = 0; round < Number(values.rounds); round++) {
      const first = round % entrants.length;
      for (const entrant of [...entrants.slice(first), ...entrants.slice(0, first)]) {
        entrant.alone.push(...(await measure(entrant, ALONE, far)).times);
        entrant.rates.push(CROWD.count / (await measure(entrant, CROWD, far)).seconds);
      }
    }
    return entrants;
  } finally {
    for (const { child } of entrants) child.kill();
  }
}

console.log(describeMachine());
const far = await startFarSide();
const { baseUrl, toolUrl } = far;
const entrants = await withPostgres((databaseUrl) =>
  withBenchServer(({ url, token }) => race({ baseUrl, toolUrl, databaseUrl, serverUrl: url, token }, far), {
    DATABASE_URL: databaseUrl,
  }),
).finally(far.close);

const figures = entrants.map(({ name, alone, rates }) => ({
  name,
  ms: spreadOf(alone).p50,
  rate: spreadOf(rates).p50,
  rates,
}));
for (const { name, ms, rate, rates } of figures) {
  const range = `${Math.min(...rates).toFixed(1)} to ${Math.max(...rates).toFixed(1)}`;
  console.log(`${name}: p50 ${ms.toFixed(1)} ms alone; ${rate.toFixed(1)} runs/s at ${CROWD.atOnce} (${range})`);
}
const [, ours, agent, supervisor] = figures;
if (ours && agent && supervisor) {
  const [overSupervisor, overAgent, time] = [
    ours.rate / supervisor.rate,
    ours.rate / agent.rate,
    ours.ms / supervisor.ms,
  ];
  console.log(
    `runs/s: ${overSupervisor.toFixed(2)} times the supervisor's (target 3), ${overAgent.toFixed(2)} times the agent's (target over 1)`,
  );
  console.log(`p50: ${time.toFixed(2)} of the supervisor's (target 0.5)`);
  process.exitCode = overSupervisor >= 3 && overAgent > 1 && time <= 0.5 ? 0 : 1;
}
