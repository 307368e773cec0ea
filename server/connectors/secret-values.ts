import { type AgentConnector, secretRefSchema } from "@/server/contract/connections";
import { isJsonObject } from "@/server/contract/values";

/** The plain values of the secrets that a connector's settings name. One that is not stored is absent. */
export type SecretValues = ReadonlyMap<string, string>;

/** It goes to the provider as written, so whatever looks like a reference inside it is only data. */
const VERBATIM: keyof AgentConnector = "options";

/** The secrets that a connector's settings refer to, each once. */
export function secretNames(settings: unknown): string[] {
  if (Array.isArray(settings)) return [...new Set(settings.flatMap(secretNames))];
  if (!isJsonObject(settings)) return [];
  const reference = "secret" in settings ? secretRefSchema.safeParse(settings).data : undefined;
  if (reference) return [reference.secret];
  const entries = Object.entries(settings).filter(([key]) => !(key === VERBATIM && "type" in settings));
  return secretNames(entries.map(([, value]) => value));
}
