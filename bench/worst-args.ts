import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import type { CreatedToken } from "@/server/contract/accounts";
import type { Escalation } from "@/server/contract/escalations";
import type { GateAnswer } from "@/server/contract/gate";
import type { RunStatus } from "@/server/contract/runs";
import type { Page } from "@/server/contract/values";
import { type ModelServer, startModel } from "@/tests/support/model";
import type { ServerHandle } from "@/tests/support/server-handle";
import { withBenchServer } from "./support/bench-server";
import { jsonClient } from "./support/json-client";
import { describeMachine, spreadOf } from "./support/sampling";
import { WORST_CASES, type WorstCase } from "./support/worst-cases";

const TARGET_MS = 250;
const PACE_MS = 25;
const POLL_MS = 100;
const SESSIONS = 20;

const { values: options } = parseArgs({
  options: { seconds: { type: "string", default: "10" }, only: { type: "string", default: "" } },
});
const spanMs = Number(options.seconds) * 1000;
const external = { type: "external" };

/** Does one piece of work, and gives what became of it. */
type Send = (count: number) => Promise<string>;

async function tokenOf({ api }: ServerHandle, agent: string): Promise<string> {
  return (await api.post<CreatedToken>("/tokens", { name: agent, agent })).token;
}

/** Its calls are under a limit that spans runs, so it also waits for any lock that the other run holds. */
async function startBystander(server: ServerHandle): Promise<Record<"ask" | "closeSessions", () => Promise<void>>> {
  const rules = [{ name: "small", tool: "refund", when: "args.amount <= 100", decision: "approve" }];
  const limits = [{ name: "total", tool: "refund", sum: "args.amount", per: "all", max: 1e12 }];
  await server.api.post("/apply", {
    resources: [
      { kind: "Tool", name: "refund", connector: external },
      { kind: "Agent", name: "clerk", connector: external, tools: ["refund"] },
      { kind: "Policy", name: "refunds", rules, limits },
    ],
  });
  const send = jsonClient(server.url, await tokenOf(server, "clerk"));
  let count = 0;
  async function ask(): Promise<void> {
    const order = count++;
    const session = `session-${order % SESSIONS}`;
    const request = { session, callId: `${order}`, tool: "refund", args: { order, amount: 20 } };
    const { decision, reason } = await send<GateAnswer>("POST", "/gate", request);
    if (decision !== "approve") throw new Error(`An ordinary call got ${decision}: ${reason}`);
  }
  /** That withdraws the calls, which it never claims. Otherwise each case would meet more of them than the last. */
  async function closeSessions(): Promise<void> {
    for (let session = 0; session < SESSIONS; session++)
      await send("POST", "/gate/close", { session: `session-${session}` });
  }
  return { ask, closeSessions };
}

/** The condition stands in a rule and in a limit, enforced and in shadow, since each has its own allowance. */
function resourcesFor(name: string, { schema = {}, when = "true" }: WorstCase, connector: object): object[] {
  const rules = [{ name: "rule", tool: name, when, decision: "escalate" }];
  const limits = [{ name: "limit", tool: name, sum: `${when} ? 1 : 2`, per: "all", max: 1e12 }];
  return [
    { kind: "Tool", name, inputSchema: schema, connector },
    ...["enforce", "shadow"].map((mode) => ({ kind: "Policy", name: `${name}-${mode}`, mode, rules, limits })),
  ];
}

async function asOutsideAgent(server: ServerHandle, name: string, worst: WorstCase): Promise<Send> {
  const agent = { kind: "Agent", name, connector: external, tools: [name] };
  await server.api.post("/apply", { resources: [...resourcesFor(name, worst, external), agent] });
  const headers = { authorization: `Bearer ${await tokenOf(server, name)}`, "content-type": "application/json" };
  // Written once, and the answer is not parsed: this process also keeps the bystander's time.
  const fields = JSON.stringify(worst.args).slice(1);
  return async (count) => {
    const body = `{"session":"worst","callId":"${count}","tool":"${name}","args":{"count":${count},${fields}}`;
    const response = await fetch(`${server.url}/api/v1/gate`, { method: "POST", headers, body });
    const answer = await response.text();
    const decision = /"decision":"(\w+)"/.exec(answer)?.[1];
    if (!decision) throw new Error(`The gate answered ${response.status}: ${answer}`);
    return decision;
  };
}

async function asModel({ api }: ServerHandle, model: ModelServer, name: string, worst: WorstCase): Promise<Send> {
  const calls = Array.from({ length: worst.callsInReply ?? 1 }, (_, count) => ({
    tool: name,
    rawArgs: JSON.stringify({ count, ...worst.args }),
  }));
  model.script(name, () => ({ calls }));
  const { baseUrl } = model;
  const agent = { kind: "Agent", name, connector: { type: "openai", baseUrl, model: name }, tools: [name] };
  const resources = [...resourcesFor(name, worst, { type: "http", url: baseUrl }), agent];
  await api.post("/apply", { resources });
  return async () => {
    const { id } = await api.post<{ id: string }>("/runs", { agent: name, task: "Make the calls" });
    for (;;) {
      const { status, failure } = await api.get<{ status: RunStatus; failure: unknown }>(`/runs/${id}`);
      if (status === "waiting")
        return (await api.get<Page<Escalation>>(`/escalations?runId=${id}`)).items[0]?.kind ?? "";
      if (status !== "queued" && status !== "running") throw new Error(`The run ${status}: ${JSON.stringify(failure)}`);
      await sleep(POLL_MS);
    }
  };
}

/** Calls are due at a fixed pace and timed from then, so that a stall counts against every call that it delays. */
async function timeCalls(ask: () => Promise<void>, isOver: () => boolean): Promise<number[]> {
  const times: Promise<number>[] = [];
  for (let due = performance.now(); !isOver(); due += PACE_MS) {
    times.push(ask().then(() => performance.now() - due));
    await sleep(Math.max(0, due + PACE_MS - performance.now()));
  }
  return Promise.all(times);
}

function timeQuiet(ask: () => Promise<void>, ms: number): Promise<number[]> {
  const end = performance.now() + ms;
  return timeCalls(ask, () => performance.now() > end);
}

async function timeBeside(ask: () => Promise<void>, send: Send): Promise<{ times: number[]; outcomes: string[] }> {
  const outcomes: string[] = [];
  let isOver = false;
  async function keepSending(): Promise<void> {
    for (const end = performance.now() + spanMs; performance.now() < end; ) outcomes.push(await send(outcomes.length));
    isOver = true;
  }
  const [times] = await Promise.all([timeCalls(ask, () => isOver), keepSending()]);
  return { times, outcomes };
}

function describe(times: number[]): string {
  const { samples, p50, p99 } = spreadOf(times);
  return `p50 ${p50.toFixed(0)} ms, p99 ${p99.toFixed(0)} ms of ${samples}`;
}

console.log(describeMachine());
console.log(
  `POST /gate every ${PACE_MS} ms, beside a run that sends the worst (target: each p99 under ${TARGET_MS} ms)`,
);
const model = await startModel();
const worstP99 = await withBenchServer(async (server) => {
  const { ask, closeSessions } = await startBystander(server);
  await timeQuiet(ask, spanMs);
  const p99s: number[] = [];
  for (const [index, worst] of WORST_CASES.entries()) {
    if (!worst.name.includes(options.only)) continue;
    const name = `worst${index}`;
    const send = await (worst.callsInReply ? asModel(server, model, name, worst) : asOutsideAgent(server, name, worst));
    await closeSessions();
    const quiet = await timeQuiet(ask, spanMs / 2);
    const { times, outcomes } = await timeBeside(ask, send);
    const sent = `${outcomes.length} sent: ${[...new Set(outcomes)].join(", ")}`;
    console.log(`${worst.name} (${sent})\n  quiet: ${describe(quiet)}; beside it: ${describe(times)}`);
    p99s.push(spreadOf(times).p99);
  }
  return Math.max(...p99s);
}).finally(model.close);
console.log(`The worst p99: ${worstP99.toFixed(0)} ms`);
process.exitCode = worstP99 < TARGET_MS ? 0 : 1;
