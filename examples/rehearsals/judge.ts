import { parseObject } from "@/server/connectors/agents/parse-object";
import type { Script } from "../agents/script";

const HEDGES = /\b(probably|some sort of|could be)\b/i;

export const judge: Script = {
  agent: { name: "sample-judge", description: "Scores the samples' answers. It looks only for hedging words." },
  reply({ task }) {
    const verdict = HEDGES.test(String(parseObject(task)?.answer))
      ? { score: 0.3, reason: "It guesses, and gives no facts." }
      : { score: 0.9, reason: "It answers without hedging." };
    return { text: JSON.stringify(verdict) };
  },
};
