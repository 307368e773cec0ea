import { embed } from "@/server/connectors/scorers/embeddings";
import { DEFAULT_THRESHOLDS, embeddingsSchema } from "@/server/contract/thresholds";
import {
  builtInDrift,
  DRIFT_CHECK_EVERY_CHARS,
  type DriftInput,
  embeddedDrift,
  streamIsDrifting,
  textsToEmbed,
} from "@/server/rules/drift";

const { driftMax } = DEFAULT_THRESHOLDS;

export type Scorer = (input: DriftInput) => Promise<number | null>;

export const builtInScorer: Scorer = async (input) => builtInDrift(input);

/** Null when the environment names no endpoint. Each text is embedded once, however many pairs it is in. */
export function embeddingsScorer(env: NodeJS.ProcessEnv): { model: string; score: Scorer } | null {
  const { EVAL_EMBEDDINGS_URL: baseUrl, EVAL_EMBEDDINGS_MODEL: model, EVAL_EMBEDDINGS_KEY: key } = env;
  if (!baseUrl && !model) return null;
  const settings = embeddingsSchema.safeParse({ baseUrl, model, apiKey: key ? { secret: "key" } : undefined }).data;
  if (!settings) throw new Error("Set EVAL_EMBEDDINGS_URL to an http(s) base URL and EVAL_EMBEDDINGS_MODEL to a name.");
  const secrets = new Map(key ? [["key", key]] : []);
  const known = new Map<string, number[]>();

  const score: Scorer = async (input) => {
    const texts = textsToEmbed(input);
    if (!texts) return null;
    const fresh = texts.filter((text) => !known.has(text));
    const made = fresh.length > 0 ? await embed(settings, fresh, secrets, new AbortController().signal) : [];
    for (const [at, text] of fresh.entries()) known.set(text, made[at] ?? []);
    const vectors = texts.map((text) => known.get(text) ?? []);
    return embeddedDrift(input, vectors);
  };
  return { model: settings.model, score };
}

export function isAboveLimit(score: number | null): boolean {
  return score !== null && score > driftMax;
}

/** Replays a final answer as the monitor meets it: at each step of its growth, then whole. */
export async function isInterrupted(input: DriftInput, score: Scorer): Promise<boolean> {
  const scores: number[] = [];
  for (let length = DRIFT_CHECK_EVERY_CHARS; length <= input.output.length; length += DRIFT_CHECK_EVERY_CHARS) {
    const latest = await score({ ...input, output: input.output.slice(0, length) });
    if (latest !== null) scores.push(latest);
    if (streamIsDrifting(scores, driftMax)) return true;
  }
  return isAboveLimit(await score(input));
}
