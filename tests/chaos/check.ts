import type { RunEvent } from "@/server/contract/events";
import { hasEnded, type Run } from "@/server/contract/runs";
import type { Consent } from "./approver";
import type { Entry } from "./ledger";
import { HELD_ABOVE, type Payment, type PlannedRun } from "./plan";
import type { Violation } from "./scene";

/** A run as it was planned, as the server reports it, and as the tools and the approver remember it. */
export type Account = { plan: PlannedRun; run: Run | null; events: RunEvent[]; ledger: Entry[]; consents: Consent[] };

const isWrite = ({ tool }: Entry) => tool !== "file";

/** Whether the log says what came of a call that was sent, or that a person was asked. */
function hasOutcome(events: RunEvent[], key: string) {
  return events.some((event) => {
    if (event.type === "escalation.opened") return event.data.kind === "unknown_outcome" && event.data.callId === key;
    const isAnswer = event.type === "call.succeeded" || event.type === "call.failed" || event.type === "call.answered";
    return isAnswer && event.data.callId === key;
  });
}

function* checkLedger({ ledger, consents, events }: Account): Generator<Violation> {
  for (const [index, entry] of ledger.entries()) {
    const { ref, amount, key, at } = entry;
    const given = (type: Consent["type"]) =>
      consents.filter((one) => one.type === type && one.key === key && one.amount === amount && one.at < at).length;
    const earlier = ledger.slice(0, index).filter((other) => other.ref === ref);
    const attempts = earlier.filter((other) => other.key === key).length;
    if (isWrite(entry) && attempts > given("retry"))
      yield { rule: "write repeated unasked", detail: `${ref} arrived ${attempts + 1} times` };
    if (attempts === 0 && earlier.length > 0 && given("repeat") === 0)
      yield { rule: "repeated under a new key", detail: ref };
    if (amount > HELD_ABOVE && given("approval") === 0)
      yield { rule: "run unapproved", detail: `${ref} arrived for ${amount}` };
    if (!events.some((event) => event.type === "call.started" && event.data.callId === key))
      yield { rule: "effect not in the log", detail: ref };
    if (!hasOutcome(events, key)) yield { rule: "effect without an outcome", detail: ref };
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
    const named = payments.map(({ ref, amount }) => `${ref} ${amount}`);
    return `${status} with [${run.pattern === "saga" ? named : named.sort()}]`;
  }
  const isFirstAttempt = (entry: Entry) => ledger.find(({ key }) => key === entry.key) === entry;
  const paid = ledger.filter((entry) => isWrite(entry) && isFirstAttempt(entry));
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
