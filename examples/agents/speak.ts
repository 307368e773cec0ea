import { randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { ScriptedReply } from "./script";

/** Streams a reply a word at a time, as OpenAI's chat API does. It reports no usage, since no tokens were spent. */
export async function speak(
  response: ServerResponse,
  model: string,
  { text, calls = [], speed = 1, stalls }: ScriptedReply,
  wordMs: number,
): Promise<void> {
  const head = { id: `chatcmpl-${randomUUID()}`, object: "chat.completion.chunk", model };
  const send = (delta: object, finishReason: string | null = null): void => {
    const choices = [{ index: 0, delta, finish_reason: finishReason }];
    response.write(`data: ${JSON.stringify({ ...head, choices })}\n\n`);
  };

  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ role: "assistant", content: "" });
  for (const word of text.split(/(?<=\s)(?=\S)/)) {
    await sleep(wordMs / speed);
    if (response.destroyed) return;
    send({ content: word });
  }
  if (stalls) return;
  for (const [index, { tool, args }] of calls.entries()) {
    const called = { name: tool, arguments: JSON.stringify(args) };
    send({ tool_calls: [{ index, id: `call_${randomUUID()}`, type: "function", function: called }] });
  }
  send({}, calls.length > 0 ? "tool_calls" : "stop");
  response.end("data: [DONE]\n\n");
}
