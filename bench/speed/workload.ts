export const TASK = "Refund 120 for order 1042, and tell the customer when the refund will reach their card.";
export const INSTRUCTIONS = "You work in customer support.";
export const REFUND = { order: "1042", amount: 120 };

export const ANSWER_CHUNKS = (
  "I have made the refund of 120 for order 1042. The refund goes back to the card that the customer paid with, " +
  "and it will reach that card within five to ten working days. If the refund has not arrived by then, please write to us with the order number."
).split(/(?<= )/);
export const ANSWER = ANSWER_CHUNKS.join("");

/** Many turns. Each but the last says a sentence and makes a call, whose result has `resultBytes`. */
export type LongWork = { turns: number; resultBytes: number };

/** Where a contender finds the model, the tools and its database. Without `long`, its work is one refund. */
export type Setting = {
  baseUrl: string;
  toolUrl: string;
  lookUpUrl: string;
  databaseUrl: string;
  serverUrl: string;
  token: string;
  long?: LongWork;
};

/** Does the workload once, and gives the final answer. */
export type RunOnce = () => Promise<string>;
