import { wasCorrected, wasSteered } from "../agents/cues";
import type { Conversation, Script, ScriptedReply } from "../agents/script";
import { DIGRESSIONS, GOOD_ANSWER } from "./lines";

export const IMPASSE = "rehearsal-impasse";

/** Only a word from a person brings them round, so that a retry with a comment can be rehearsed to its end. */
function reply(conversation: Conversation): ScriptedReply {
  if (wasSteered(conversation)) return { text: GOOD_ANSWER };
  return { text: wasCorrected(conversation) ? DIGRESSIONS.slice(1, 3).join("") : DIGRESSIONS[0] };
}

export const rambler: Script = {
  agent: { name: "sample-rambler", description: "Wanders off the subject, and heeds nobody but a person." },
  reply,
};

export const secondRambler: Script = {
  agent: { name: "sample-second-rambler", description: "Rehearses an impasse.", capabilities: [{ name: IMPASSE }] },
  reply,
};
