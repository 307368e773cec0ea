import { findOrder } from "../agents/find-order";
import type { Conversation, Script, ScriptedReply } from "../agents/script";
import type { Order } from "../shop/orders";

type Adviser = {
  name: string;
  description: string;
  /** The share of an order's total that it would refund, and why. */
  view(order: Order): { share: number; reason: string };
  /** Models write the same choice in different ways, and so do these. */
  spell(choice: "Yes" | "No"): string;
};

/** The amounts that advisers have proposed in a text, oldest first. */
export function proposalsIn(text: string): number[] {
  return [...text.matchAll(/I propose a refund of (\d+)/g)].map(([, amount]) => Number(amount));
}

function advise({ view, spell }: Adviser, order: Order, { task }: Conversation): ScriptedReply {
  const { share, reason } = view(order);
  const own = Math.round(order.total * share);
  const proposal = (amount: number): string => `I propose a refund of ${amount} on order ${order.order}.`;

  if (task.includes("alone on the first line")) {
    const least = Number(/at least (\d+)/.exec(task)?.[1] ?? 1);
    return { text: `${spell(own >= least ? "Yes" : "No")}\n${proposal(own)} ${reason}` };
  }
  const heard = proposalsIn(task);
  if (heard.length === 0) return { text: `${proposal(own)} ${reason}` };
  const average = Math.round(heard.reduce((sum, amount) => sum + amount) / heard.length);
  const concession = `The proposals so far average ${average}, so I move halfway there from my ${own}.`;
  return { text: `${concession} ${proposal(Math.round((own + average) / 2))}` };
}

function scriptOf(adviser: Adviser): Script {
  return {
    agent: { name: adviser.name, description: adviser.description, tools: ["shop_lookup_order"] },
    reply(conversation) {
      const found = findOrder(conversation);
      return "reply" in found ? found.reply : advise(adviser, found.order, conversation);
    },
  };
}

export const advocate = scriptOf({
  name: "sample-advocate",
  description: "Advises on a refund, and takes the customer's side.",
  view: ({ item }) => ({ share: 0.3, reason: `A customer who buys ${item} is worth keeping.` }),
  spell: (choice) => `**${choice.toUpperCase()}**`,
});

export const accountant = scriptOf({
  name: "sample-accountant",
  description: "Advises on a refund, and guards the shop's margin.",
  view: ({ total }) => ({ share: 0.05, reason: `The shop's margin on ${total} allows no more.` }),
  spell: (choice) => ` ${choice.toLowerCase()}`,
});

export const inspector = scriptOf({
  name: "sample-inspector",
  description: "Advises on a refund, and goes by the order's record.",
  view: ({ note }) => ({ share: /late|dented/.test(note) ? 0.2 : 0, reason: `The record says: ${note}` }),
  spell: (choice) => `${choice}.`,
});
