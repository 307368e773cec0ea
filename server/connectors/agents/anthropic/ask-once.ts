import { Stream } from "@anthropic-ai/sdk/core/streaming";
import type { ContentBlockParam } from "@anthropic-ai/sdk/resources/messages";
import type { AnthropicConnector } from "@/server/contract/anthropic";
import { LIMITS } from "@/server/contract/limits";
import { isJsonObject } from "@/server/contract/values";
import { LimitPassed } from "../../http/fetch";
import { SendError } from "../../http/send-error";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { Outage } from "../outage";
import { parseObject } from "../parse-object";
import { explainStatus, explainUnanswered, Refusal } from "../refusal";
import { AgentError, type Prompt, type ReplyPart } from "../types";
import { withClient } from "./client";
import { AnthropicReply } from "./reply";
import { requestBody } from "./request-body";

const MOST_PAUSES = 5;

/** An error event stands for the status that the API would have sent, had the stream not begun. */
const STATUS_OF_ERROR = new Map<unknown, number>([
  ["invalid_request_error", 400],
  ["authentication_error", 401],
  ["billing_error", 402],
  ["permission_error", 403],
  ["not_found_error", 404],
  ["request_too_large", 413],
  ["rate_limit_error", 429],
  ["overloaded_error", 529],
]);

export async function* askOnce(
  connector: AnthropicConnector,
  prompt: Prompt,
  secrets: SecretValues,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const redactor = new Redactor(secrets);
  const reply = new AnthropicReply(redactor);
  const body = requestBody(connector, prompt);
  try {
    for (let pauses = 0; pauses === 0 || reply.paused; pauses++) {
      if (pauses > MOST_PAUSES) throw new AgentError("garbled", `The reply paused more than ${MOST_PAUSES} times.`);
      const content = reply.content as unknown as ContentBlockParam[];
      const messages = content.length > 0 ? [...body.messages, { role: "assistant" as const, content }] : body.messages;
      const response = await withClient(connector, secrets, LIMITS.replyStreamBytes, (client) =>
        client.messages.create({ ...body, messages }, { signal }).asResponse(),
      );
      yield* readMessage(response, reply, connector, redactor);
    }
  } catch (thrown) {
    if (thrown instanceof LimitPassed && thrown.limit === "size") throw new AgentError("garbled", thrown.message);
    const error = thrown instanceof SendError ? explainUnanswered(thrown, redactor) : thrown;
    // Asking again at once would repeat the output that has been handed over.
    throw error instanceof Outage && reply.begun ? new AgentError("dropped", error.message) : error;
  }
  yield* reply.end();
}

async function* readMessage(
  response: Response,
  reply: AnthropicReply,
  connector: AnthropicConnector,
  redactor: Redactor,
): AsyncGenerator<ReplyPart> {
  const type = response.headers.get("content-type") ?? "";
  if (!response.body || !type.includes("text/event-stream")) {
    await response.body?.cancel();
    if (type.includes("json")) throw new AgentError("setup", "The server answered in one piece. It must stream.");
    throw new Refusal("address", "The base URL answers, but not as Anthropic's API.", "");
  }
  reply.beginMessage();
  // The SDK's own stream repairs cut-off arguments, and ends quietly when the reply is unfinished.
  for await (const { event, data } of Stream.rawEvents(response)) {
    if (event === "ping") yield reply.alive;
    if (event === "ping" || data.trim() === "") continue;
    const parsed = parseObject(data);
    if (event === "error") {
      const status = STATUS_OF_ERROR.get(isJsonObject(parsed?.error) && parsed.error.type) ?? 500;
      throw explainStatus(connector, { status, body: data }, redactor);
    }
    if (!parsed) {
      const said = redactor.quote(redactor.split(data).ready);
      throw new AgentError("garbled", `The stream holds an event that is not JSON: ${said}`);
    }
    if (parsed.type === "message_stop") return;
    yield* reply.add(parsed);
  }
  if (reply.stopReason === null) throw new Outage("The model's stream broke off before the reply was finished.");
}
