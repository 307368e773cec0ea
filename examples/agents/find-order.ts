import { type Order, orderSchema } from "../shop/orders";
import type { Conversation, ScriptedReply } from "./script";

/** The order that the task names once it has been looked up; until then, the reply to give. */
export function findOrder({ task, steps }: Conversation): { order: Order } | { reply: ScriptedReply } {
  const number = /order\s*(?:number\s*)?#?(\d{1,12})/i.exec(task)?.[1];
  if (!number) {
    const text =
      'I am a scripted sample, not a model, and can only act on an order of the sample shop. Try "Refund order 1042", or connect a model for other work.';
    return { reply: { text } };
  }

  const lookup = steps.findLast(({ tool }) => tool === "shop_lookup_order");
  if (!lookup) {
    const text = `I'll start by looking up order ${number}, to see what was bought and what was paid.`;
    return { reply: { text, calls: [{ tool: "shop_lookup_order", args: { order: number } }] } };
  }
  const order = lookup.outcome === "done" ? orderSchema.safeParse(lookup.result).data : undefined;
  if (order) return { order };
  const reason = lookup.outcome === "done" ? "The shop's answer was not an order." : lookup.reason;
  return { reply: { text: `I could not look up order ${number}, so I changed nothing.\n\n${reason}` } };
}

export function describeOrder(order: Order): string {
  return `Order ${order.order} is for ${order.item}, and ${order.total} was paid. ${order.note}`;
}
