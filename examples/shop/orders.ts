import { z } from "zod";

export const orderSchema = z.object({
  order: z.string(),
  customer: z.string(),
  item: z.string(),
  total: z.number(),
  note: z.string(),
});
export type Order = z.infer<typeof orderSchema>;

/** They never change, so that every sample can be run again. */
export const ORDERS: Order[] = [
  {
    order: "1042",
    customer: "cafe@example.com",
    item: "an espresso machine",
    total: 5000,
    note: "It arrived with a dented side panel, but works.",
  },
  { order: "1043", customer: "office@example.com", item: "a milk jug", total: 40, note: "It was returned unopened." },
  {
    order: "1044",
    customer: "bakery@example.com",
    item: "a coffee grinder",
    total: 650,
    note: "It arrived nine days late.",
  },
  {
    order: "1045",
    customer: "hostel@example.com",
    item: "a box of filters",
    total: 25,
    note: "It was delivered on time.",
  },
];
