import { policySchema } from "@/server/contract/policy";
import { loadFunctionsFor } from "@/server/rules/expression";
import { applyPolicy, type Facts } from "@/server/rules/policy";
import { withDraft } from "@/server/rules/policy-draft";
import { buildRegistry } from "@/server/rules/registry";
import { describeMachine, spreadOf } from "./support/sampling";

const RULES = 100;
const WARM_UP = 2000;
const SAMPLES = 10_000;
const TARGET_MS = 1;

/** Each is used five times, with different constants. */
const CONDITIONS: ((n: number) => string)[] = [
  (n) => `args.amount > ${900 + n * 10}`,
  (n) => `args.amount * 1.2 + args.fee > ${1500 + n}`,
  (n) => `args.amount % ${100 + n} == 0 && args.amount > 500`,
  (n) => `args.currency in ["RUB", "IRR", "KPW", "X${n}"]`,
  (n) => `args.currency == "EUR" && args.amount > ${800 + n}`,
  (n) => `args.order.startsWith("TEST-${n}")`,
  (n) => `args.order.matches("^VIP-[0-9]{4}-${n}$")`,
  (n) => `args.note.lowerAscii().contains("chargeback ${n}")`,
  (n) => `has(args.coupon) && args.coupon == "SAVE${n}"`,
  (n) => `args.customer.country != "DE" && args.customer.ageDays < ${n}`,
  (n) => `args.items.exists(item, item.price > ${400 + n})`,
  (n) => `args.items.map(item, item.price * item.count).sum() < args.amount - ${n * 20}`,
  (n) => `!("refunds" in agent.scopes) || agent.name == "intern-${n}"`,
  (n) => `agent.trust < 0.${n + 10} && tool.effect == "write"`,
  (n) => `size(chain) > 3 || "outsider-${n}" in chain`,
  (n) => `run.usd > ${n + 1} || run.tokens > ${100_000 + n}`,
  (n) => `run.labels.team == "team-${n}"`,
  (n) => `run.calls.filter(call, call.tool == "refund").map(call, call.args.amount).sum() + args.amount > ${2000 + n}`,
  (n) => `!email.allWithin(args.customer.email, ["example.com", "partner${n}.example.org"])`,
  (n) => `!sql.isReadOnly(args.evidence) || "ledger_${n}" in sql.tables(args.evidence)`,
];

function factsOf(n: number): Facts {
  const agent = { name: "clerk", scopes: ["orders", "refunds"], capability: "refunds", trust: 0.8 };
  return {
    args: {
      ...{ order: `ORD-${n}`, amount: (n * 37) % 1200, fee: 2.5, currency: n % 3 ? "USD" : "EUR" },
      note: "The parcel arrived damaged, and the customer sent a photo.",
      evidence: `SELECT total FROM orders WHERE id = ${n}`,
      customer: { email: `Customer <c${n}@example.com>`, country: n % 2 ? "DE" : "FR", ageDays: n % 900 },
      items: [1, 2, 3].map((count) => ({ price: 19.99 + (n % 300), count })),
    },
    tool: { name: "refund", effect: "write" },
    agent,
    above: [],
    run: {
      ...{ id: "run", pattern: "delegate", labels: { team: "support" }, tokens: 5200, usd: 0.04 },
      calls: ["find_order", "refund", "find_order", "refund", "send_email"].map((tool) => ({
        tool,
        args: { order: "ORD-1", amount: 120 },
        status: "succeeded",
      })),
    },
  };
}

const rules = Array.from({ length: RULES }, (_, n) => ({
  name: `rule-${n}`,
  tool: n % 4 ? "refund" : "ref*",
  when: CONDITIONS[n % CONDITIONS.length]?.(n),
  decision: n % 10 ? "escalate" : "block",
}));
const policy = policySchema.parse({ kind: "Policy", name: "bench", rules });
const policies = withDraft(buildRegistry(1, []), policy);
await loadFunctionsFor([policy]);

const times: number[] = [];
let matched = 0;
for (let n = -WARM_UP; n < SAMPLES; n++) {
  const facts = factsOf(n + WARM_UP);
  const began = performance.now();
  const { matches } = applyPolicy(policies, facts);
  const took = performance.now() - began;
  const failed = matches.find(({ kind }) => kind === "error");
  if (failed) throw new Error(failed.reason);
  if (n < 0) continue;
  times.push(took);
  matched += matches.length;
}

const { p50, p99 } = spreadOf(times);
console.log(describeMachine());
console.log(`${RULES} rules on each of ${SAMPLES} calls; ${(matched / SAMPLES).toFixed(1)} matched on average`);
console.log(`p50 ${p50.toFixed(3)} ms, p99 ${p99.toFixed(3)} ms (target: p50 under ${TARGET_MS} ms)`);
process.exitCode = p50 < TARGET_MS ? 0 : 1;
