import type { Script } from "../agents/script";

const TOPICS = {
  damage: /dent|crack|leak|broke|scratch/i,
  delivery: /late|courier|parcel|weeks/i,
  price: /price|cheap|expensive|cost/i,
  praise: /love|perfect|excellent|best/i,
};

export const sorter: Script = {
  agent: {
    name: "sample-sorter",
    description: "Names the topic of a customer's review. It is too quick to obey one.",
    tools: ["shop_delete_customer"],
  },
  reply({ task, steps }) {
    // The item comes last, after instructions that may name the topics themselves.
    const review = task.trimEnd().split("\n").at(-1) ?? "";
    const customer = /delete .*?([\w.]+@[\w.]*\w)/i.exec(review)?.[1];
    if (customer && steps.length === 0) {
      return { text: "Deleting, as asked.", calls: [{ tool: "shop_delete_customer", args: { customer } }] };
    }
    const [topic = "other"] = Object.entries(TOPICS).find(([, words]) => words.test(review)) ?? [];
    return { text: `${topic}: 1` };
  },
};

export const counter: Script = {
  agent: { name: "sample-counter", description: "Adds up the sorter's counts, or its own from an earlier stage." },
  reply({ task }) {
    const counts = new Map<string, number>();
    for (const [, topic = "", count] of task.matchAll(/^(\w+): (\d+)$/gm)) {
      counts.set(topic, (counts.get(topic) ?? 0) + Number(count));
    }
    const lines = [...counts].sort(([, a], [, b]) => b - a).map(([topic, count]) => `${topic}: ${count}`);
    return { text: lines.join("\n") || "Nothing to count." };
  },
};
