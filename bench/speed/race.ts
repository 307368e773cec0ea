import { type ChildProcess, fork } from "node:child_process";
import { parseArgs } from "node:util";
import { checkouts } from "../support/bench-server";
import { describeMachine, spreadOf } from "../support/sampling";
import { inTurn, withServers } from "../support/side-by-side";
import type { Batch, Order } from "./contender";
import { type FarSide, startFarSide } from "./far-side";
import type { LongWork, Setting } from "./workload";

const NO_TRACING = { LANGSMITH_TRACING: "false", LANGCHAIN_TRACING_V2: "false" };

/** `modelCalls` is for one run, where that is not one for each turn. */
export type Peer = { name: string; module: string; modelCalls?: number };
export type Course = { peers: Peer[]; long?: LongWork; rounds: number; warmUp: Order; alone: Order; crowd: Order };
/** For each round, the median time of a run alone, and the runs a second in a crowd. */
export type Figures = { ms: number[]; rates: number[] };

type Contender = Peer & { setting: Setting };
type Entrant = Contender & Figures & { child: ChildProcess };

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
function measure({ name, child, setting, modelCalls }: Entrant, order: Order, far: FarSide): Promise<Batch> {
  const turns = setting.long?.turns ?? 2;
  const expected = { model: order.count * (modelCalls ?? turns), tools: order.count * (turns - 1) };
  return far.expectCalls(`${order.count} runs of ${name}`, expected, () => {
    child.send(order);
    return answerOf<Batch>(child);
  });
}

async function runRounds(contenders: Contender[], course: Course, far: FarSide): Promise<Entrant[]> {
  const env = { ...process.env, ...NO_TRACING, NODE_ENV: "production" as const };
  const entrants: Entrant[] = [];
  try {
    for (const contender of contenders) {
      const args = [contender.module, JSON.stringify(contender.setting)];
      const child = fork(new URL("./contender.ts", import.meta.url), args, { env });
      entrants.push({ ...contender, child, ms: [], rates: [] });
      await answerOf(child);
    }
    for (const entrant of entrants) await measure(entrant, course.warmUp, far);
    for (let round = 0; round < course.rounds; round++) {
      for (const entrant of inTurn(entrants, round)) {
        entrant.ms.push(spreadOf((await measure(entrant, course.alone, far)).times).p50);
        entrant.rates.push(course.crowd.count / (await measure(entrant, course.crowd, far)).seconds);
      }
    }
    return entrants;
  } finally {
    for (const { child } of entrants) child.kill();
  }
}

/** `--quick` leaves the peers out and times fewer runs alone, `--only` keeps one contender, and `--rounds` sets those. */
function readFlags(course: Course): Course & { only?: string } {
  const options = { rounds: { type: "string" }, only: { type: "string" }, quick: { type: "boolean" } } as const;
  const { rounds = `${course.rounds}`, only, quick } = parseArgs({ options }).values;
  if (!/^[1-9]\d*$/.test(rounds)) throw new Error(`--rounds must be a whole number above 0, not "${rounds}".`);
  const shortened = { peers: [], alone: { count: Math.ceil(course.alone.count / 3), atOnce: 1 } };
  return { ...course, ...(quick && shortened), rounds: Number(rounds), only };
}

/** Races each checkout's server and the peers on one Postgres, prints their figures, and gives them by name. */
export async function race(planned: Course): Promise<Partial<Record<string, Figures>>> {
  const { only, ...course } = readFlags(planned);
  const names = [...checkouts(), ...course.peers].map(({ name }) => name);
  if (only && !names.includes(only)) throw new Error(`--only must be one of ${names.join(", ")}, not "${only}".`);
  const isEntered = ({ name }: { name: string }): boolean => (only ?? name) === name;

  console.log(describeMachine());
  const far = await startFarSide(course.long);
  const entrants = await withServers(checkouts().filter(isEntered), (served, databaseUrl) => {
    const { baseUrl, toolUrl, lookUpUrl } = far;
    const setting = { baseUrl, toolUrl, lookUpUrl, databaseUrl, serverUrl: "", token: "", long: course.long };
    const servers = served.map(({ name, server }) => ({
      name,
      module: "./watchbill.ts",
      setting: { ...setting, serverUrl: server.url, token: server.token },
    }));
    const peers = course.peers.filter(isEntered).map((peer) => ({ ...peer, setting }));
    return runRounds([...servers, ...peers], course, far);
  }).finally(far.close);

  for (const { name, ms, rates } of entrants) {
    const range = `${Math.min(...rates).toFixed(1)} to ${Math.max(...rates).toFixed(1)}`;
    const crowd = `${spreadOf(rates).p50.toFixed(1)} runs/s at ${course.crowd.atOnce} (${range})`;
    console.log(`${name}: p50 ${spreadOf(ms).p50.toFixed(1)} ms alone; ${crowd}`);
  }
  return Object.fromEntries(entrants.map(({ name, ms, rates }) => [name, { ms, rates }]));
}
