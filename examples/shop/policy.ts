import type { z } from "zod";
import type { policySchema } from "@/server/contract/policy";

/** It names each tool in full: a glob could catch one of the user's own. */
export const SHOP_POLICY: z.input<typeof policySchema> = {
  kind: "Policy",
  name: "sample-shop",
  description: "Governs the tools of the sample shop, and no others.",
  rules: [
    { name: "small-refund", tool: "shop_refund", when: "args.amount <= 1000", decision: "approve" },
    {
      name: "large-refund",
      tool: "shop_refund",
      when: "args.amount > 1000",
      decision: "escalate",
      reason: "Refunds above 1000 need a person's approval.",
    },
    { name: "customer-email", tool: "shop_send_email", decision: "approve" },
    { name: "voucher-taken-back", tool: "shop_revoke_voucher", decision: "approve" },
    { name: "small-voucher", tool: "shop_give_voucher", when: "args.amount <= 50", decision: "approve" },
    {
      name: "large-voucher",
      tool: "shop_give_voucher",
      when: "args.amount > 50",
      decision: "revise",
      reason: "A voucher may be worth at most 50.",
    },
    {
      name: "keep-customers",
      tool: "shop_delete_customer",
      decision: "block",
      reason: "Agents may not delete customer records.",
    },
  ],
};
