// Servers agree on no words for these: length, model_length, max_tokens, MAX_TOKENS, SAFETY, abort and more.
const OUT_OF_ROOM = /length|max.?(output.?)?tokens|token.?limit|context/i;
const STOPPED =
  /filter|safety|recitation|blocklist|prohibited|spii|guardrail|sensitive|abort|cancel|insufficient|malformed|error|time.?(out|limit)/i;

export function ranOutOfRoom(finishReason: string | null): boolean {
  return OUT_OF_ROOM.test(finishReason ?? "");
}

/** The provider ended the reply, and not the model. */
export function wasCutOff(finishReason: string | null): boolean {
  return ranOutOfRoom(finishReason) || STOPPED.test(finishReason ?? "");
}
