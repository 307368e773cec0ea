import { embed } from "@/server/connectors/scorers/embeddings";
import { secretNames } from "@/server/connectors/secret-values";
import type { EmbeddingsSettings } from "@/server/contract/thresholds";
import { builtInDrift, type DriftSources, embeddedDrift, textsToEmbed } from "@/server/rules/drift";
import { readSecrets } from "@/server/store/secrets";

/** `fault` says why the built-in score stood in for the embeddings. */
export type DriftScore = { drift: number | null; fault: string | null };

export async function scoreDrift(
  sources: DriftSources,
  output: string,
  embeddings: EmbeddingsSettings | null,
  signal: AbortSignal,
): Promise<DriftScore> {
  if (!embeddings) return { drift: builtInDrift(sources, output), fault: null };
  const texts = textsToEmbed(sources, output);
  if (!texts) return { drift: null, fault: null };
  try {
    const vectors = await embed(embeddings, texts, await readSecrets(secretNames(embeddings)), signal);
    return { drift: embeddedDrift(sources, output, vectors), fault: null };
  } catch (error) {
    return { drift: builtInDrift(sources, output), fault: (error as Error).message };
  }
}
