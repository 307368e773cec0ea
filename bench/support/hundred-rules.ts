import type { JsonObject } from "@/server/contract/values";

const RULES = 100;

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

export const HUNDRED_RULES = Array.from({ length: RULES }, (_, n) => ({
  name: `rule-${n}`,
  tool: n % 4 ? "refund" : "ref*",
  when: CONDITIONS[n % CONDITIONS.length]?.(n),
  decision: n % 10 ? "escalate" : "block",
}));

/** Arguments of a refund that every one of the rules can read. */
export function refundArgs(n: number): JsonObject {
  return {
    order: `ORD-${n}`,
    amount: (n * 37) % 1200,
    fee: 2.5,
    currency: n % 3 ? "USD" : "EUR",
    note: "The parcel arrived damaged, and the customer sent a photo.",
    evidence: `SELECT total FROM orders WHERE id = ${n}`,
    customer: { email: `Customer <c${n}@example.com>`, country: n % 2 ? "DE" : "FR", ageDays: n % 900 },
    items: [1, 2, 3].map((count) => ({ price: 19.99 + (n % 300), count })),
  };
}
