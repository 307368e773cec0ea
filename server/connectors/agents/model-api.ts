import type { AnthropicConnector } from "@/server/contract/anthropic";
import type { OpenaiConnector } from "@/server/contract/connections";
import { type SecretValues, withSecrets } from "../secret-values";
import { agentWithSecrets } from "./agent-secrets";
import { askOnce } from "./openai/ask-once";
import { listModels } from "./openai/list-models";
import type { Prompt, ReplyPart } from "./types";

// Anthropic's SDK is loaded on first use, so that a server that never calls it does not pay for it in memory.

export type ModelConnector = OpenaiConnector | AnthropicConnector;

/** One attempt at a reply, with no retry after an outage. */
export async function* askModel(
  settings: ModelConnector,
  prompt: Prompt,
  secrets: SecretValues,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const connector = agentWithSecrets(settings, secrets);
  if (connector.type === "openai") yield* askOnce(connector, prompt, secrets, signal);
  else yield* (await import("./anthropic/ask-once")).askOnce(connector, prompt, secrets, signal);
}

/** Null when the address answers with anything but a list of models. Throws a SendError when it does not answer. */
export async function modelsAt(
  settings: ModelConnector,
  secrets: SecretValues,
  signal: AbortSignal,
): Promise<string[] | null> {
  const connector = withSecrets(settings, secrets);
  if (connector.type === "openai") return listModels(connector, secrets, signal);
  return (await import("./anthropic/list-models")).listModels(connector, secrets, signal);
}
