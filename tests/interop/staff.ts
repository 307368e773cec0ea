import type { ModelReply, ModelRequest, ScriptedCall } from "../support/model";

/** Plays every part in the examples, and knows which from the tools that it is offered. */
export function playStaff(request: ModelRequest): ModelReply {
  const move = nextMove(request);
  if (!request.body.stream) return { status: 200, body: completion(move, request) };
  return typeof move === "string" ? move : { calls: [move] };
}

export function offers({ body }: ModelRequest, tool: string): boolean {
  return body.tools?.some((offer) => offer.function.name === tool) ?? false;
}

function nextMove(request: ModelRequest): string | ScriptedCall {
  const { messages, toolResults, lastText } = request;
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  const called = (tool: string) => calls.some((call) => call.function.name === tool);
  const [task = "", amount, order] = JSON.stringify(messages).match(/Refund (\d+) on order (\d+)/) ?? [];

  if (offers(request, "refund"))
    return called("refund") ? `${toolResults.at(-1)}` : { tool: "refund", args: { order, amount: Number(amount) } };
  if (offers(request, "transfer_to_clerk"))
    return called("transfer_to_clerk")
      ? `Dear customer: ${messages.findLast(({ name, tool_calls }) => name === "clerk" && !tool_calls)?.content}`
      : { tool: "transfer_to_clerk" };
  if (offers(request, "delegate_work_to_coworker"))
    return called("delegate_work_to_coworker")
      ? `Dear customer: ${toolResults.at(-1)}`
      : { tool: "delegate_work_to_coworker", args: { coworker: "clerk", task, context: "A customer asked." } };
  return `Dear customer: ${lastText}`;
}

function completion(move: string | ScriptedCall, { turn, body }: ModelRequest): object {
  const message =
    typeof move === "string"
      ? { content: move }
      : {
          content: null,
          tool_calls: [
            {
              id: `call_${turn}`,
              type: "function",
              function: { name: move.tool, arguments: JSON.stringify(move.args ?? {}) },
            },
          ],
        };
  return {
    id: crypto.randomUUID(),
    object: "chat.completion",
    created: 0,
    model: body.model,
    choices: [
      {
        index: 0,
        message: { role: "assistant", ...message },
        finish_reason: message.tool_calls ? "tool_calls" : "stop",
      },
    ],
    usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
  };
}
