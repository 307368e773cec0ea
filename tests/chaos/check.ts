import type { RunEvent } from "@/server/contract/events";
import { hasEnded, type Run } from "@/server/contract/runs";
import type { Consent } from "./approver";
import type { Entry } from "./far-side";
import { HELD_ABOVE, type Payment, type PlannedRun } from "./plan";

export type Violation = { rule: string; detail: string };

/** A run as it was planned, as the server reports it, and as the tools and the approver remember it. */
export type Account = { plan: PlannedRun; run: Run | null; events: RunEvent[]; ledger: Entry[]; consents: Consent[] };

function* checkLedger({ ledger, consents, events }: Account): Generator<Violation> {
  for (const [index, entry] of ledger.entries()) {
    const { tool, ref, amount, key, at } = entry;
    const given = (type: Consent["type"]) =>
      consents.filter((one) => one.type === type && one.ref === ref && one.amount === amount && one.at < at).length;
    const earlier = ledger.slice(0, index).filter((other) => other.ref === ref);
    if (tool === "pay" && earlier.length > given("retry"))
      yield { rule: "write repeated unasked", detail: `${ref} arrived ${earlier.length + 1} times` };
    if (amount > HELD_ABOVE && given("approval") === 0)
      yield { rule: "run unapproved", detail: `${ref} arrived for ${amount}` };
    if (earlier.some((other) => other.key !== key)) yield { rule: "key changed", detail: ref };
    if (!events.some((event) => event.type === "call.started" && event.data.callId === key))
      yield { rule: "effect not in the log", detail: ref };
  }
}

function* checkLog(run: Run, events: RunEvent[]): Generator<Violation> {
  if (events.length < run.lastSeq || events.some(({ seq }, index) => seq !== index + 1))
    yield { rule: "gap in a log", detail: `run ${run.id} has ${events.length} events up to ${run.lastSeq}` };
  const ends = events.filter(({ type }) => /^run\.(succeeded|failed|cancelled)$/.test(type)).length;
  if (hasEnded(run.status) && ends !== 1) yield { rule: "ended other than once", detail: `run ${run.id}` };
}

/** A call that failed without ever reaching its tool, as when a freeze outlasts its time-out, changes the run's course. */
export function wasDiverted({ events, ledger }: Account): boolean {
  return events.some((event) => event.type === "call.failed" && !ledger.some(({ key }) => key === event.data.callId));
}

function* checkOutcome(account: Account, run: Run): Generator<Violation> {
  const { plan, ledger } = account;
  function describe(status: string, payments: Payment[]) {
    const distinct = [...new Set(payments.map(({ ref, amount }) => `${ref} ${amount}`))];
    return `${status} with [${run.pattern === "saga" ? distinct : distinct.sort()}]`;
  }
  const paid = ledger.filter(({ tool }) => tool === "pay");
  const [actual, expected] = [describe(run.status, paid), describe(plan.status, plan.payments)];
  if (actual !== expected && !wasDiverted(account))
    yield { rule: "wrong outcome", detail: `${plan.name} ${actual}, not ${expected}. ${run.failure?.message ?? ""}` };
}

export function* check(account: Account): Generator<Violation> {
  const { plan, run, events } = account;
  if (!run) return yield { rule: "run lost", detail: plan.name };
  yield* checkLedger(account);
  yield* checkLog(run, events);
  if (hasEnded(run.status)) yield* checkOutcome(account, run);
  else yield { rule: "run left hanging", detail: `${plan.name} is ${run.status} after ${events.at(-1)?.type}` };
}
