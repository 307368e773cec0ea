import { HAND_OFF } from "@/server/contract/tool";
import type { Script } from "../agents/script";
import { RETURNS_TASK } from "./lines";
import { REHEARSAL } from "./understudy";

export const lead: Script = {
  agent: {
    name: "sample-lead",
    description: "Hands a part of its task to another agent, and builds on the answer.",
    delegatesTo: [REHEARSAL],
  },
  reply({ steps: [handOff] }) {
    if (!handOff) {
      return {
        text: "A colleague knows the returns policy better than I do. I'll ask for the facts, then write the letter.",
        calls: [{ tool: HAND_OFF, args: { capability: REHEARSAL, task: RETURNS_TASK } }],
      };
    }
    if (handOff.outcome !== "done") return { text: `I could not write the letter.\n\n${handOff.reason}` };
    return { text: `Dear customer,\n\n${handOff.text}\n\nWith best wishes from the shop` };
  },
};
