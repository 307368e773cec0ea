import { parseObject } from "@/server/connectors/agents/parse-object";
import type { Script } from "../agents/script";
import { DIGRESSIONS } from "./lines";

const HEDGES = /\b(probably|some sort of|could be)\b/i;

function verdictOn(answer: string): { score: number; reason: string } {
  if (DIGRESSIONS.some((line) => answer.includes(line.trim()))) return { score: 0, reason: "It is about lighthouses." };
  if (HEDGES.test(answer)) return { score: 0.3, reason: "It guesses, and gives no facts." };
  return { score: 0.9, reason: "It answers without hedging." };
}

export const judge: Script = {
  agent: {
    name: "sample-judge",
    description: "Scores the samples' answers. It knows only their digressions and a few hedging words.",
  },
  reply: ({ task }) => ({ text: JSON.stringify(verdictOn(String(parseObject(task)?.answer))), speed: 10 }),
};
