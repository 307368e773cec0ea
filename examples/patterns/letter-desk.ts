import { BLACKBOARD_READ, BLACKBOARD_WRITE } from "@/server/contract/tool";
import { describeOrder, findOrder } from "../agents/find-order";
import type { Script } from "../agents/script";
import { orderSchema } from "../shop/orders";
import { proposalsIn } from "./advisers";

const KEY = "order";

export const researcher: Script = {
  agent: {
    name: "sample-researcher",
    description: "Looks up an order, and puts it on the blackboard.",
    tools: ["shop_lookup_order"],
  },
  reply(conversation) {
    const found = findOrder(conversation);
    if ("reply" in found) return found.reply;
    if (conversation.steps.some(({ tool }) => tool === BLACKBOARD_WRITE)) return { text: describeOrder(found.order) };
    return { text: "Noting it down.", calls: [{ tool: BLACKBOARD_WRITE, args: { key: KEY, value: found.order } }] };
  },
};

export const writer: Script = {
  agent: { name: "sample-writer", description: "Writes to a customer about the order on the blackboard." },
  reply({ task, steps: [read] }) {
    if (!read) return { text: "Reading the blackboard.", calls: [{ tool: BLACKBOARD_READ, args: { key: KEY } }] };
    const order = orderSchema.safeParse(read.outcome === "done" && read.result.value).data;
    if (!order) return { text: "The blackboard holds no order." };
    const amount = proposalsIn(task).at(-1);
    const offer = amount ? `We would like to offer you a refund of ${amount}.` : "We see no ground for a refund.";
    const signature = /Sign as (.+)/.exec(task)?.[1] ?? "the shop";
    const facts = `We have looked into order ${order.order}, ${order.item}. ${order.note}`;
    return { text: `Dear ${order.customer},\n\n${facts} ${offer}\n\nWith best wishes from ${signature}` };
  },
};
