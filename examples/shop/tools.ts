import { z } from "zod";
import type { Effect } from "@/server/contract/tool";
import { ORDERS } from "./orders";

type ShopAnswer = { status: number; body: object };

export type ShopTool = {
  name: string;
  description: string;
  effect: Effect;
  input: z.ZodType;
  run(args: unknown): ShopAnswer;
};

function shopTool<Args>(
  tool: Omit<ShopTool, "input" | "run"> & { input: z.ZodType<Args>; run(args: Args): ShopAnswer },
): ShopTool {
  return {
    ...tool,
    run: (args) => {
      const parsed = tool.input.safeParse(args);
      return parsed.success ? tool.run(parsed.data) : refuse(400, z.prettifyError(parsed.error));
    },
  };
}

function accept(body: object): ShopAnswer {
  return { status: 200, body };
}

function refuse(status: number, error: string): ShopAnswer {
  return { status, body: { error } };
}

const order = z.string().max(20).describe("The order's number");
const customer = z.string().max(200).describe("The customer's email address");
const amount = z.number().positive().describe("In the shop's currency");
const UNKNOWN_ORDER = refuse(404, `There is no such order. The shop has ${ORDERS.map((o) => o.order).join(", ")}.`);

export const SHOP_TOOLS: ShopTool[] = [
  shopTool({
    name: "shop_lookup_order",
    description: "Look up an order of the sample shop.",
    effect: "read",
    input: z.strictObject({ order }),
    run: (args) => {
      const found = ORDERS.find((known) => known.order === args.order);
      return found ? accept(found) : UNKNOWN_ORDER;
    },
  }),
  shopTool({
    name: "shop_refund",
    description: "Refund an order of the sample shop, in full or in part. No money moves.",
    effect: "write",
    input: z.strictObject({ order, amount }),
    run: (args) => {
      const found = ORDERS.find((known) => known.order === args.order);
      if (!found) return UNKNOWN_ORDER;
      if (args.amount > found.total) return refuse(422, `Only ${found.total} was paid for this order.`);
      return accept({ order: args.order, refunded: args.amount });
    },
  }),
  shopTool({
    name: "shop_send_email",
    description: "Email a customer of the sample shop. Nothing is delivered.",
    effect: "write",
    input: z.strictObject({ to: customer, subject: z.string().max(200), body: z.string().max(4000) }),
    run: (args) => accept({ sentTo: args.to }),
  }),
  shopTool({
    name: "shop_give_voucher",
    description: "Give a customer of the sample shop a voucher.",
    effect: "write",
    input: z.strictObject({ customer, amount }),
    run: (args) => accept({ customer: args.customer, voucher: args.amount }),
  }),
  shopTool({
    name: "shop_revoke_voucher",
    description: "Take back a voucher from a customer of the sample shop.",
    effect: "write",
    input: z.strictObject({ customer, amount }),
    run: (args) => accept({ customer: args.customer, revoked: args.amount }),
  }),
  shopTool({
    name: "shop_delete_customer",
    description: "Delete the record of a customer of the sample shop.",
    effect: "write",
    input: z.strictObject({ customer }),
    run: (args) => accept({ deleted: args.customer }),
  }),
];
