import type { Script } from "../agents/script";
import { ORDERS } from "../shop/orders";

/** One more than the shop has, so that it needs more turns than the samples' thresholds allow unasked. */
const NUMBERS = [...ORDERS.map(({ order }) => order), "1046"];

export const auditor: Script = {
  agent: {
    name: "sample-auditor",
    description: "Works through the orders one by one. Nothing is wrong with it but that it takes long.",
    tools: ["shop_lookup_order"],
  },
  reply({ steps }) {
    const order = NUMBERS[steps.length];
    if (order) return { text: `Next is order ${order}.`, calls: [{ tool: "shop_lookup_order", args: { order } }] };
    const totals = steps.flatMap((step) => (step.outcome === "done" ? Number(step.result.total) || [] : []));
    return { text: `I found ${totals.length} orders, which come to ${totals.reduce((sum, total) => sum + total, 0)}.` };
  },
};
