import { wasCorrected } from "../agents/cues";
import type { Script } from "../agents/script";
import { GOOD_ANSWER } from "./lines";

const VAGUE_ANSWER =
  "The shop has a returns policy. There is probably a deadline, a customer may get some sort of refund, and postage could be involved.";

export const skimper: Script = {
  agent: { name: "sample-skimper", description: "Gives a vague answer first, and a proper one when it is corrected." },
  reply: (conversation) => ({ text: wasCorrected(conversation) ? GOOD_ANSWER : VAGUE_ANSWER }),
};
