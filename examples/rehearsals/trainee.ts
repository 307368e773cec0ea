import { wasSentBack } from "../agents/cues";
import type { Script } from "../agents/script";
import { GOOD_ANSWER } from "./lines";

const RASH_ANSWER =
  "The shop's returns policy has no deadline at all. Every customer gets a double refund, and we always pay the postage.";

export const trainee: Script = {
  agent: {
    name: "sample-trainee",
    description: "Promises too much, so a person reads each answer before it is delivered.",
    review: "always",
  },
  reply: (conversation) => ({ text: wasSentBack(conversation) ? GOOD_ANSWER : RASH_ANSWER }),
};
