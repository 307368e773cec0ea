import type { AnthropicConnector } from "@/server/contract/anthropic";
import type { OpenaiConnector } from "@/server/contract/connections";
import type { SecretValues } from "../secret-values";
import { askOnce } from "./openai/ask-once";
import { listModels } from "./openai/list-models";
import type { Prompt, ReplyPart } from "./types";

// Anthropic's SDK is loaded on first use, so that a server that never calls it does not pay for it in memory.

export type ModelConnector = OpenaiConnector | AnthropicConnector;

/** One attempt at a reply, with no retry after an outage. */
export function askModel(
  connector: ModelConnector,
  prompt: Prompt,
  secrets: SecretValues,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  if (connector.type === "openai") return askOnce(connector, prompt, secrets, signal);
  return (async function* () {
    yield* (await import("./anthropic/ask-once")).askOnce(connector, prompt, secrets, signal);
  })();
}

/** Null when the address answers with anything but a list of models. Throws a SendError when it does not answer. */
export async function modelsAt(
  connector: ModelConnector,
  secrets: SecretValues,
  signal: AbortSignal,
): Promise<string[] | null> {
  if (connector.type === "openai") return listModels(connector, secrets, signal);
  return (await import("./anthropic/list-models")).listModels(connector, secrets, signal);
}
