import type { AnthropicConnector } from "@/server/contract/anthropic";
import { LIMITS } from "@/server/contract/limits";
import { SendError } from "../../http/send-error";
import { Redactor } from "../../redactor";
import type { SecretValues } from "../../secret-values";
import { withClient } from "./client";

export async function listModels(
  connector: AnthropicConnector,
  secrets: SecretValues,
  signal: AbortSignal,
): Promise<string[] | null> {
  const redactor = new Redactor(secrets);
  try {
    return await withClient(connector, secrets, LIMITS.bodyBytes, async (client) => {
      const names = new Set<string>();
      for await (const { id } of client.models.list({ limit: 1000 }, { signal })) {
        const name = redactor.quote(id);
        // A gateway that ignores the cursor would serve its first page for ever.
        if (names.has(name) || names.size === LIMITS.listedModels) break;
        names.add(name);
      }
      return names.size > 0 ? [...names] : null;
    });
  } catch (error) {
    if (error instanceof SendError || signal.aborted) throw error;
    return null;
  }
}
