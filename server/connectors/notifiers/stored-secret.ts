import type { SecretRef } from "@/server/contract/connector-parts";
import { SendError } from "../http/send-error";
import type { SecretValues } from "../secret-values";

export function storedSecret({ secret }: SecretRef, secrets: SecretValues): string {
  const value = secrets.get(secret);
  if (value === undefined) throw new SendError(`The secret "${secret}" is not stored.`);
  // A pasted secret often ends in a line break.
  return value.trim();
}
