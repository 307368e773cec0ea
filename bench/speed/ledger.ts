import type { GateAnswer } from "@/server/contract/gate";
import { type Checkout, THIS_CHECKOUT } from "../support/bench-server";
import { type JsonClient, jsonClient } from "../support/json-client";
import { describeMachine, sample, spreadOf } from "../support/sampling";
import { compare, inTurn, runSql, type Served, withServers } from "../support/side-by-side";

const SIZES = [1000, 10_000, 100_000];
const WARM_UP = 100;
const ROUNDS = 5;
const CALLS_PER_ROUND = 20;
const CALLS_PER_SESSION = 10;
const MAX = 1_000_000;

const connector = { type: "external" };
const RESOURCES = [
  { kind: "Tool", name: "pay", connector },
  { kind: "Agent", name: "clerk", connector, tools: ["pay"] },
  {
    kind: "Policy",
    name: "budget",
    rules: [{ name: "payments", tool: "pay", decision: "approve" }],
    limits: [{ name: "daily", tool: "pay", sum: "args.amount", max: MAX, per: "all", windowSeconds: 24 * 3600 }],
  },
];

type Entry = Checkout & { rows: number };
/** The milliseconds of asking, and of asking, claiming and reporting together. */
type Times = { ask: number; whole: number };
type Ledger = Entry & { send: JsonClient; paid: number; rounds: Times[][] };

/**
 * Copies the row of a real payment of 1, at times spread over the last 12 hours. The running totals lack the copies, so
 * they are dropped, and the server adds them up again at the next call.
 */
async function seedLedger(databaseUrl: string, copies: number): Promise<void> {
  await runSql(
    databaseUrl,
    `INSERT INTO limit_use
    SELECT copy.* FROM (SELECT * FROM limit_use LIMIT 1) AS paid, generate_series(1, $1::int) AS n,
      jsonb_populate_record(paid::limit_use, jsonb_build_object(
        'callId', gen_random_uuid(), 'runId', gen_random_uuid(),
        'sentAt', now() - interval '12 hours' * (1 - n::float8 / $1))) AS copy`,
    [copies],
  );
  await runSql(databaseUrl, "DELETE FROM limit_total");
  await runSql(databaseUrl, "VACUUM ANALYZE limit_use");
}

function ask({ send, paid }: Ledger, amount: number): Promise<GateAnswer> {
  const [session, callId] = [`session-${Math.floor(paid / CALLS_PER_SESSION)}`, `${amount} after ${paid}`];
  return send("POST", "/gate", { agent: "clerk", session, callId, tool: "pay", args: { invoice: callId, amount } });
}

async function pay(ledger: Ledger, amount = 1): Promise<Times> {
  const began = performance.now();
  const { id, decision, reason } = await ask(ledger, amount);
  const asked = performance.now();
  if (decision !== "approve")
    throw new Error(`A payment of ${amount} was within the limit, and was not approved: ${reason}`);
  await ledger.send("POST", `/gate/${id}/claim`, {});
  await ledger.send("POST", `/gate/${id}/result`, { ok: true });
  ledger.paid += amount;
  return { ask: asked - began, whole: performance.now() - began };
}

async function fill({ server, databaseUrl, ...entry }: Served<Entry>): Promise<Ledger> {
  const ledger: Ledger = { ...entry, send: jsonClient(server.url, server.token), paid: 0, rounds: [] };
  await ledger.send("POST", "/apply", { resources: RESOURCES });
  await sample(WARM_UP, 1, () => pay(ledger));
  await seedLedger(databaseUrl, entry.rows - WARM_UP);
  ledger.paid = entry.rows;
  return ledger;
}

/** A limit that overlooked the copied rows would be quick too. So what is left must fit exactly, and one more must not. */
async function checkTotal(ledger: Ledger): Promise<void> {
  await pay(ledger, MAX - ledger.paid);
  const { decision } = await ask(ledger, 1);
  if (decision !== "escalate") throw new Error(`The limit does not count all its ${ledger.rows} ledger rows.`);
}

console.log(describeMachine());
const entries = SIZES.map((rows) => ({ ...THIS_CHECKOUT, rows }));
const ledgers = await withServers(entries, async (served) => {
  const filled = await Promise.all(served.map(fill));
  for (let round = 0; round < ROUNDS; round++) {
    for (const ledger of inTurn(filled, round)) ledger.rounds.push(await sample(CALLS_PER_ROUND, 1, () => pay(ledger)));
  }
  await Promise.all(filled.map(checkTotal));
  return filled;
});

function medians({ rounds }: Ledger, part: keyof Times): number[] {
  return rounds.map((calls) => spreadOf(calls.map((times) => times[part])).p50);
}

for (const ledger of ledgers) {
  const ms = (part: keyof Times): string => `${spreadOf(medians(ledger, part)).p50.toFixed(1)} ms`;
  console.log(`At ${ledger.rows} rows: p50 ${ms("ask")} to ask, ${ms("whole")} for the whole call`);
}
const [small, , large] = ledgers as [Ledger, Ledger, Ledger];
for (const part of ["ask", "whole"] as const)
  compare(`${part}, ${large.rows} rows against ${small.rows}`, [medians(large, part), medians(small, part)], {
    atMost: 2,
  });
