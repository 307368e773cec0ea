import type { HeaderSettings, SecretRef } from "@/server/contract/connector-parts";
import type { SecretValues } from "../secret-values";
import { SendError } from "./send-error";

export type Headers = Record<string, string>;

export function secretHeaderValue({ secret }: SecretRef, secrets: SecretValues): string {
  // A pasted key often ends in a line break.
  const value = secrets.get(secret)?.trim();
  if (value === undefined) throw new SendError(`The secret "${secret}" is not stored.`, { lasting: true });
  if (!/^[\x20-\x7e]*$/.test(value)) {
    throw new SendError(`The secret "${secret}" cannot go in a header: it is not one line of ASCII text.`, {
      lasting: true,
    });
  }
  return value;
}

export function resolveHeaders(settings: HeaderSettings | undefined, secrets: SecretValues): Headers {
  return Object.fromEntries(
    Object.entries(settings ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      typeof value === "string" ? value : secretHeaderValue(value, secrets),
    ]),
  );
}
