// A scripted agent that makes one guarded call, as its JSON argument says, and prints what happens.
import { setTimeout } from "node:timers/promises";
import { guard, OutcomeUnknown, session } from "watchbill/sdk";

const plan = JSON.parse(process.argv[2]);
const say = (line) => console.log(JSON.stringify(line));
const cancelling = new AbortController();
process.once("SIGINT", () => cancelling.abort(Object.assign(new Error(), { name: "Cancelled" })));

async function pay(args, { id, signal }) {
  say({ ran: args, id });
  const behaviour = plan.behaviours.shift();
  if (behaviour === "hold") await setTimeout(3_600_000, null, { signal }).catch(() => signal.throwIfAborted());
  if (behaviour === "crash") process.exit(1);
  if (behaviour === "throw") throw Object.assign(new Error("The bank said no"), { name: "ValueError" });
  if (behaviour === "doubt") throw new OutcomeUnknown("The bank timed out");
  if (behaviour === "circular") {
    const loop = [];
    loop.push(loop);
    return loop;
  }
  return { huge: "x".repeat(9_000_000), unstorable: "a\0b" }[behaviour] ?? { refunded: args.amount };
}

const refund = guard(pay, {
  name: plan.tool,
  explain: plan.explain,
  giveUpAfterMs: plan.giveUpAfter * 1000,
  reportForMs: plan.reportFor * 1000,
  onEdit: ({ args }) => say({ edited: args }),
});
const work = () =>
  refund({ order: "1042", amount: plan.amount }, { callId: plan.callId ?? undefined, signal: cancelling.signal });

try {
  const result = await (plan.session === null ? work() : session({ id: plan.session, close: plan.close }, work));
  say({ end: { returned: Array.isArray(result) ? "a list" : result } });
} catch (error) {
  say({ end: { ...error, cause: error.cause, error: error.name, message: error.message } });
}
