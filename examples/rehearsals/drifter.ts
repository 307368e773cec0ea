import { wasCorrected } from "../agents/cues";
import type { Script } from "../agents/script";
import { DIGRESSIONS, GOOD_ANSWER } from "./lines";

export const drifter: Script = {
  agent: { name: "sample-drifter", description: "Wanders off the subject, and comes back when it is corrected." },
  reply: (conversation) => (wasCorrected(conversation) ? { text: GOOD_ANSWER } : { text: DIGRESSIONS.join("") }),
};
