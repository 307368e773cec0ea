import type { Script } from "../agents/script";
import { proposalsIn } from "./advisers";

export const arbiter: Script = {
  agent: { name: "sample-arbiter", description: "Settles the advisers' debates. It takes no side in a vote." },
  reply({ task }) {
    const lastRound = [...task.matchAll(/\[Round \d+,/g)].at(-1)?.[0];
    const amounts = proposalsIn(lastRound ? task.slice(task.indexOf(lastRound)) : task).sort((a, b) => a - b);
    if (amounts.length === 0) return { text: "I take no side." };
    const verdict = `Verdict: a refund of ${amounts[Math.floor(amounts.length / 2)]}.`;
    return {
      text: `${verdict}\nThe debate ended on proposals of ${amounts.join(", ")}, and I take the middle position.`,
    };
  },
};
