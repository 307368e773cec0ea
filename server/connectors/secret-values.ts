import { secretRefSchema } from "@/server/contract/connector-parts";
import { isJsonObject } from "@/server/contract/values";

/** The plain values of the secrets that a connector's settings name. One that is not stored is absent. */
export type SecretValues = ReadonlyMap<string, string>;

/** The secrets that a connector's settings refer to, each once. Its `options` are data, whatever they look like. */
export function secretNames(settings: unknown): string[] {
  if (!isJsonObject(settings)) return [];
  const places = [
    settings.apiKey,
    settings.url,
    settings.signingSecret,
    settings.password,
    ...(isJsonObject(settings.env) ? Object.values(settings.env) : []),
    ...(isJsonObject(settings.headers) ? Object.values(settings.headers) : []),
  ];
  const names = places.filter(isJsonObject).flatMap((place) => secretRefSchema.safeParse(place).data?.secret ?? []);
  return [...new Set(names)];
}
