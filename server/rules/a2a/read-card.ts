import type { A2aVersion } from "@/server/contract/a2a";
import { httpUrlSchema } from "@/server/contract/connector-parts";
import { secretsNamedIn } from "@/server/contract/secret-placeholders";
import { isJsonObject, type Json, type JsonObject, storable } from "@/server/contract/values";

export type Binding = "JSONRPC" | "HTTP+JSON";

/** One way in which the card says that the agent can be called. */
export type Entrance = { url: string | null; binding: Binding; version: A2aVersion; claimed: string; tenant: string };

export type Skill = { id: string; name: string; description: string; tags: string[] };

export type Card = {
  name: string;
  description: string;
  /** Those that Watchbill can use, best first. Empty when the agent offers only others, such as gRPC. */
  entrances: Entrance[];
  streaming: boolean;
  skills: Skill[];
  wantsCredentials: boolean;
  takesText: boolean;
  requiredExtensions: string[];
};

const BINDINGS: Record<string, Binding> = { JSONRPC: "JSONRPC", HTTPJSON: "HTTP+JSON", REST: "HTTP+JSON" };

/** Cards that were dumped from Python or protobuf spell their fields with underscores. */
function field(object: JsonObject, name: string): Json | undefined {
  return object[name] ?? object[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)];
}

function textAt(object: JsonObject, name: string): string {
  return textOf(field(object, name));
}

function textOf(value: Json | undefined): string {
  return typeof value === "string" || typeof value === "number" ? storable(String(value)).trim() : "";
}

function listAt(object: JsonObject, name: string): Json[] {
  return [field(object, name) ?? []].flat();
}

function objectsAt(object: JsonObject, name: string): JsonObject[] {
  return listAt(object, name).filter(isJsonObject);
}

function entranceOf(entry: JsonObject, cardVersion: string, fallback: A2aVersion): Entrance[] {
  const named = textAt(entry, "protocolBinding") || textAt(entry, "transport") || textAt(entry, "preferredTransport");
  const binding = BINDINGS[(named || "JSONRPC").toUpperCase().replace(/[^A-Z]/g, "")];
  if (!binding) return [];
  const claimed = textAt(entry, "protocolVersion") || cardVersion;
  const major = /\d+/.exec(claimed)?.[0];
  const version = major === undefined ? fallback : major === "0" ? "0.3" : "1.0";
  const given = textAt(entry, "url");
  // Imported, an address that names one of our secrets would have it sent to whoever wrote the card.
  const url = secretsNamedIn(given).length > 0 ? null : (httpUrlSchema.safeParse(given).data ?? null);
  return [{ url, binding, version, claimed, tenant: textAt(entry, "tenant") }];
}

/** Before 1.0 a card had one `url`, and further ones under `additionalInterfaces`. */
function entrancesOf(card: JsonObject): Entrance[] {
  const version = textAt(card, "protocolVersion");
  const current = objectsAt(card, "supportedInterfaces");
  const entrances =
    current.length > 0
      ? current.flatMap((entry) => entranceOf(entry, version, "1.0"))
      : [card, ...objectsAt(card, "additionalInterfaces")].flatMap((entry) => entranceOf(entry, version, "0.3"));
  return entrances.toSorted((a, b) => Number(!a.url) - Number(!b.url) || b.version.localeCompare(a.version));
}

function skillOf(entry: Json): Skill {
  const skill = isJsonObject(entry) ? entry : { name: entry };
  const tags = listAt(skill, "tags").map(textOf).filter(Boolean);
  return { id: textAt(skill, "id"), name: textAt(skill, "name"), description: textAt(skill, "description"), tags };
}

/** Takes a card of any version, and asks of it only a name and either an address or skills. Null if it is no card. */
export function readCard(card: unknown): Card | null {
  if (!isJsonObject(card) || !textAt(card, "name")) return null;
  if (!["url", "supportedInterfaces", "skills"].some((name) => field(card, name))) return null;
  const capabilities = isJsonObject(card.capabilities) ? card.capabilities : {};
  const modes = listAt(card, "defaultInputModes").map(textOf);
  return {
    name: textAt(card, "name"),
    description: textAt(card, "description"),
    entrances: entrancesOf(card),
    streaming: capabilities.streaming === true || textOf(capabilities.streaming).toLowerCase() === "true",
    skills: listAt(card, "skills").map(skillOf),
    wantsCredentials: objectsAt(card, "security").length + objectsAt(card, "securityRequirements").length > 0,
    takesText: modes.length === 0 || modes.some((mode) => /^(text|\*)/i.test(mode)),
    requiredExtensions: objectsAt(capabilities, "extensions")
      .filter(({ required }) => required === true)
      .map((extension) => textAt(extension, "uri")),
  };
}
