import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { parse } from "yaml";
import type { Backtest } from "@/server/contract/backtest";
import { startModel } from "@/tests/support/model";
import type { ServerHandle } from "@/tests/support/server-handle";
import { startTools } from "@/tests/support/tool";
import { withPostgres } from "./support/bench-postgres";
import { withBenchServer } from "./support/bench-server";
import { describeMachine, spreadOf } from "./support/sampling";

const RUNS = 10_000;
const CALLS_PER_RUN = 10;
const TARGET_SECONDS = 10;
const STARTED = Date.now();
const TOOL = "make_payment";

const budget = parse(await readFile(new URL("../examples/policies/spending-budget.yaml", import.meta.url), "utf8"));
budget.limits[1].max = 1e9;
const draft = { ...budget, limits: [{ ...budget.limits[0], max: 600 }, budget.limits[1]] };

/** One real run, whose rows are the pattern for all the others. */
async function recordOneRun({ api }: ServerHandle): Promise<void> {
  const [model, tools] = await Promise.all([startModel(), startTools()]);
  try {
    const calls = Array.from({ length: CALLS_PER_RUN }, (_, n) => ({
      tool: TOOL,
      args: { payee: `p${n}`, amount: 1 },
    }));
    model.script("payer", ({ turn }) => (turn === 0 ? { calls } : "Done."));
    const connector = { type: "openai", baseUrl: model.baseUrl, model: "payer" };
    const resources = [
      { kind: "Tool", name: TOOL, connector: { type: "http", url: tools.url(TOOL) } },
      { kind: "Agent", name: "payer", scripted: true, tools: [TOOL], connector },
      budget,
    ];
    await api.post("/apply", { resources });
    const { id } = await api.post("/runs", { agent: "payer", task: "Pay the invoices" });
    for (let status = "queued"; status !== "succeeded"; await sleep(50)) {
      ({ status } = await api.get(`/runs/${id}`));
      if (status !== "queued" && status !== "running" && status !== "succeeded")
        throw new Error(`The run is ${status}`);
    }
  } finally {
    await Promise.all([model.close(), tools.close()]);
  }
}

/** Copies the run back in time, one a minute, with amounts from 1 to 130. */
async function multiplyRecord(url: string): Promise<void> {
  const idAt = (ms: string): string =>
    `(lpad(to_hex(start - n * 60000 + ${ms}), 12, '0') || '70008000000000000000')::uuid`;
  const [id, endedAt] = [idAt("0"), "to_timestamp((start - n * 60000) / 1000 + 30)"];
  const args = "json_build_object('payee', 'p' || seq, 'amount', 1 + (n * 7 + seq * n * 13) % 130)";
  const copies = {
    run: { id, completedAt: endedAt },
    step: { id, runId: id },
    delegation: { id, runId: id, stepId: id },
    call: { id: idAt("seq"), runId: id, delegationId: id, args, proposedArgs: args },
  };
  const client = new pg.Client(url);
  await client.connect();
  try {
    for (const [table, changed] of Object.entries(copies)) {
      const { fields } = await client.query(`SELECT * FROM ${table} LIMIT 0`);
      const overrides = new Map(Object.entries(changed));
      const values = fields.map(({ name }) => overrides.get(name) ?? `own."${name}"`);
      await client.query(
        `INSERT INTO ${table} SELECT ${values.join(", ")}
         FROM generate_series(${RUNS - 1}, 1, -1) n, ${table} own, (SELECT ${STARTED}::bigint AS start) clock`,
      );
    }
    await client.query("ANALYZE");
  } finally {
    await client.end();
  }
}

async function measure({ api }: ServerHandle): Promise<void> {
  const began = performance.now();
  let report: Backtest = await api.post("/backtests", { draft });
  const [progress, waits] = [new Set<number>(), [] as number[]];
  while (report.status === "running") {
    await sleep(50);
    const asked = performance.now();
    report = await api.get(`/backtests/${report.id}`);
    waits.push(performance.now() - asked);
    progress.add(report.done);
  }
  const seconds = (performance.now() - began) / 1000;
  const [finding] = report.findings;
  if (report.done !== RUNS * CALLS_PER_RUN || !finding) throw new Error(`Unexpected: ${JSON.stringify(report)}`);
  const { p50, max } = spreadOf(waits);
  console.log(describeMachine());
  console.log(`${report.done} calls in ${seconds.toFixed(2)} s (target: under ${TARGET_SECONDS} s)`);
  console.log(`It would have held ${finding.count} more calls, in ${finding.runs} runs`);
  console.log(
    `${progress.size} steps of progress seen; asking took p50 ${p50.toFixed(1)} ms, max ${max.toFixed(1)} ms`,
  );
  process.exitCode = seconds < TARGET_SECONDS ? 0 : 1;
}

await withPostgres((url) =>
  withBenchServer(
    async (server) => {
      await recordOneRun(server);
      await multiplyRecord(url);
      await measure(server);
    },
    { DATABASE_URL: url },
  ),
);
