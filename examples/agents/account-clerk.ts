import type { Order } from "../shop/orders";
import { describeOrder, findOrder } from "./find-order";
import type { Conversation, Script, ScriptedReply, Step } from "./script";

/** More than the sample policy allows, so that the first proposal is sent back. */
const GENEROUS_VOUCHER = 200;

export const accountClerk: Script = {
  agent: {
    name: "sample-account-clerk",
    description: "Gives vouchers and looks after the customer records of the sample shop.",
    instructions: "You look after a shop's customer accounts. Look an order up before you act on it.",
    capabilities: [
      { name: "shop-vouchers", description: "Give a customer a voucher as an apology", domains: ["vouchers"] },
      { name: "shop-accounts", description: "Delete a customer record", domains: ["accounts"] },
    ],
    tools: ["shop_lookup_order", "shop_give_voucher", "shop_delete_customer"],
  },
  reply,
};

function reply(conversation: Conversation): ScriptedReply {
  const found = findOrder(conversation);
  if ("reply" in found) return found.reply;
  const attempts = conversation.steps.filter(({ tool }) => tool !== "shop_lookup_order");
  if (/\bvoucher\b/i.test(conversation.task)) return giveVoucher(found.order, attempts);
  if (/\bdelete\b/i.test(conversation.task)) return deleteCustomer(found.order, attempts.at(-1));
  return { text: `${describeOrder(found.order)} My script covers only vouchers and deletions, so I stop here.` };
}

function giveVoucher(order: Order, attempts: Step[]): ScriptedReply {
  const offer = (text: string, amount: number): ScriptedReply => ({
    text,
    calls: [{ tool: "shop_give_voucher", args: { customer: order.customer, amount } }],
  });
  const last = attempts.at(-1);
  if (!last)
    return offer(`${describeOrder(order)} A voucher of ${GENEROUS_VOUCHER} should make up for it.`, GENEROUS_VOUCHER);
  if (last.outcome === "done") {
    return { text: `Gave ${order.customer} a voucher of ${last.result.voucher ?? last.args.amount}.` };
  }

  const limit = Number(/at most (\d+)/.exec(last.reason)?.[1]);
  if (attempts.length === 1 && limit > 0) return offer(`Policy allows at most ${limit}, so I'll give that.`, limit);
  return { text: `No voucher was given.\n\n${last.reason}` };
}

function deleteCustomer(order: Order, attempt: Step | undefined): ScriptedReply {
  if (!attempt) {
    return {
      text: `Order ${order.order} belongs to ${order.customer}. I'll delete that customer's record.`,
      calls: [{ tool: "shop_delete_customer", args: { customer: order.customer } }],
    };
  }
  if (attempt.outcome === "done") return { text: `Deleted the record of ${attempt.result.deleted ?? order.customer}.` };
  return { text: `The record was not deleted.\n\n${attempt.reason}` };
}
