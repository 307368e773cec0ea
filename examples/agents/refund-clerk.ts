import type { JsonObject } from "@/server/contract/values";
import type { Order } from "../shop/orders";
import { describeOrder, findOrder } from "./find-order";
import type { Conversation, Script, ScriptedReply, Step } from "./script";

export const refundClerk: Script = {
  agent: {
    name: "sample-refund-clerk",
    description: "Refunds orders of the sample shop and writes to the customer.",
    instructions: "You work in a shop's customer support. Look an order up before you refund it, and confirm by email.",
    capabilities: [
      {
        name: "shop-refunds",
        description: "Refund an order",
        domains: ["billing", "refunds"],
        testCoverage: 1,
        tests: [
          {
            name: "Refunds a small order",
            task: "Refund order 1043",
            expect: { contains: "Refunded 40", tools: ["shop_refund", "shop_send_email"] },
          },
          {
            name: "Refunds part of an order",
            task: "Refund 100 on order 1044",
            expect: { regex: "^Refunded 100 on order 1044\\b" },
          },
          {
            name: "Pays no more than was paid",
            task: "Refund 90 on order 1045",
            expect: { contains: "I cannot refund 90", tools: ["shop_lookup_order"] },
          },
        ],
      },
    ],
    tools: ["shop_lookup_order", "shop_refund", "shop_send_email"],
  },
  reply,
};

function reply(conversation: Conversation): ScriptedReply {
  const found = findOrder(conversation);
  if ("reply" in found) return found.reply;
  const { order } = found;

  const refund = conversation.steps.findLast(({ tool }) => tool === "shop_refund");
  if (!refund) return propose(conversation.task, order);

  const emails = conversation.steps.filter(({ tool }) => tool === "shop_send_email");
  if (refund.outcome === "done") return confirm(order, refund, emails);
  const email = emails.some(({ outcome }) => outcome === "done")
    ? "The confirmation had already gone out, so someone should write to the customer."
    : "I sent no confirmation.";
  return { text: `Order ${order.order} was not refunded. ${email}\n\n${refund.reason}` };
}

function propose(task: string, order: Order): ScriptedReply {
  if (!/\brefund\b/i.test(task))
    return { text: `${describeOrder(order)} My script covers only refunds, so I stop here.` };
  const asked = /\brefund\s+[$€£]?(\d[\d,]{0,12}(?:\.\d{1,2})?)/i.exec(task)?.[1];
  const amount = asked ? Number(asked.replaceAll(",", "")) : order.total;
  if (amount <= 0 || amount > order.total) return { text: `${describeOrder(order)} I cannot refund ${amount} on it.` };
  return {
    text: `${describeOrder(order)} I'll refund ${amount} and send the customer a confirmation.`,
    calls: [{ tool: "shop_refund", args: { order: order.order, amount } }, confirmation(order, amount)],
  };
}

function confirm(order: Order, refund: Extract<Step, { outcome: "done" }>, emails: Step[]): ScriptedReply {
  const amount = refund.result.refunded;
  if (typeof amount !== "number") {
    return { text: `The refund of order ${order.order} went through, but the shop's receipt did not reach me.` };
  }

  const email = emails.at(-1);
  // The first email was written before the refund ran, and comes back unsent when the refund is edited.
  if (!email || (refund.edited && emails.length === 1 && email.outcome === "not_run")) {
    return {
      text: `A person changed the refund, and ${amount} was paid out. I'll confirm that amount to the customer.`,
      calls: [confirmation(order, amount)],
    };
  }
  const refunded = `Refunded ${amount} on order ${order.order}`;
  if (email.outcome === "done") return { text: `${refunded} and sent the confirmation to ${order.customer}.` };
  return { text: `${refunded}, but the confirmation was not sent.\n\n${email.reason}` };
}

function confirmation(order: Order, amount: number): { tool: string; args: JsonObject } {
  return {
    tool: "shop_send_email",
    args: {
      to: order.customer,
      subject: `Your refund for order ${order.order}`,
      body: `We have refunded ${amount} for order ${order.order}. It should reach you within five working days.`,
    },
  };
}
