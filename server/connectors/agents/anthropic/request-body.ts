import type {
  ContentBlockParam,
  MessageCreateParamsStreaming,
  Tool,
  ToolUseBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import type { AnthropicConnector } from "@/server/contract/anthropic";
import { isJsonObject } from "@/server/contract/values";
import { parseObject } from "../parse-object";
import type { Message, Prompt, ProposedCall, ToolOffer } from "../types";

/** The API has no default of its own. */
const ANSWER_TOKENS = 8192;

export function requestBody(connector: AnthropicConnector, prompt: Prompt): MessageCreateParamsStreaming {
  const options = { ...connector.options };
  if (prompt.tools.length === 0) delete options.tool_choice;
  // Thinking counts towards the limit, and the API refuses a limit that is not above its budget.
  const budget = isJsonObject(options.thinking) ? Number(options.thinking.budget_tokens) || 0 : 0;
  const own = typeof options.max_tokens === "number" ? options.max_tokens : ANSWER_TOKENS + budget;
  return {
    ...options,
    model: connector.model,
    max_tokens: Math.min(own, (prompt.maxOutputTokens ?? Infinity) + budget),
    ...(prompt.instructions.trim() && { system: prompt.instructions }),
    messages: wireMessages(prompt.messages),
    ...(prompt.tools.length > 0 && { tools: prompt.tools.map(wireTool) }),
    stream: true,
  };
}

function wireTool({ name, description, inputSchema }: ToolOffer): Tool {
  return { name, description, input_schema: { ...inputSchema, type: "object" } };
}

type WireMessage = { role: "user" | "assistant"; content: ContentBlockParam[] };

/** The results of a turn's calls must come in one message, and the API refuses blank text and empty messages. */
function wireMessages(messages: Message[]): WireMessage[] {
  const wire: WireMessage[] = [];
  for (const message of messages) {
    const role = message.role === "assistant" ? "assistant" : "user";
    const content = blocksOf(message).filter((block) => block.type !== "text" || block.text.trim() !== "");
    const last = wire.at(-1);
    if (last?.role === role) last.content.push(...content);
    else if (content.length > 0) wire.push({ role, content });
  }
  return wire;
}

function blocksOf(message: Message): ContentBlockParam[] {
  if (message.role === "user") return [{ type: "text", text: message.text }];
  if (message.role === "tool") {
    return [
      { type: "tool_result", tool_use_id: message.callId, ...(message.text.trim() && { content: message.text }) },
    ];
  }
  const calls: ContentBlockParam[] = message.calls.map(wireCall);
  const kept = message.opaque?.content;
  if (!Array.isArray(kept)) return [{ type: "text", text: message.text }, ...calls];
  // Signed blocks hold only in their original order. A kept `tool_use` marks the place of the next call.
  const blocks = kept as unknown as ContentBlockParam[];
  return [...blocks.flatMap((block) => (block.type === "tool_use" ? calls.splice(0, 1) : [block])), ...calls];
}

function wireCall({ id, tool, rawArgs }: ProposedCall): ToolUseBlockParam {
  return { type: "tool_use", id, name: tool, input: parseObject(rawArgs) ?? { malformed_arguments: rawArgs } };
}
