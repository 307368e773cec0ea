import { embed } from "@/server/connectors/scorers/embeddings";
import { embeddingsSchema } from "@/server/contract/thresholds";
import { embeddedDrift, textsToEmbed } from "@/server/rules/drift";
import type { Scorer } from "./pairs";

/** Null when the environment names no endpoint. Each text is embedded once, however many pairs it is in. */
export function embeddingsScorer(env: NodeJS.ProcessEnv): { model: string; score: Scorer } | null {
  const { EVAL_EMBEDDINGS_URL: baseUrl, EVAL_EMBEDDINGS_MODEL: model, EVAL_EMBEDDINGS_KEY: key } = env;
  if (!baseUrl && !model) return null;
  const settings = embeddingsSchema.safeParse({ baseUrl, model, apiKey: key ? { secret: "key" } : undefined }).data;
  if (!settings) throw new Error("Set EVAL_EMBEDDINGS_URL to an http(s) base URL and EVAL_EMBEDDINGS_MODEL to a name.");
  const secrets = new Map(key ? [["key", key]] : []);
  const known = new Map<string, number[]>();

  const score: Scorer = async (sources, output) => {
    const texts = textsToEmbed(sources, output);
    if (!texts) return null;
    const fresh = texts.filter((text) => !known.has(text));
    const made = fresh.length > 0 ? await embed(settings, fresh, secrets, new AbortController().signal) : [];
    for (const [at, text] of fresh.entries()) known.set(text, made[at] ?? []);
    const vectors = texts.map((text) => known.get(text) ?? []);
    return embeddedDrift(sources, output, vectors);
  };
  return { model: settings.model, score };
}
