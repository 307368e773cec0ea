import { inspect } from "node:util";
import type { Json, JsonObject } from "./types.js";

const OUTPUT_BYTES = 1024 * 1024;
/** JSON spends at most six bytes on a character. */
const EXCERPT_CHARS = OUTPUT_BYTES / 8;

function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Not a comparison with Object.prototype, which differs between realms.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function copy(value: unknown, path: string): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" && Number.isFinite(value)) return value;
  if (Array.isArray(value)) return Array.from(value, (item, index) => copy(item, `${path}[${index}]`));
  if (!isPlainObject(value)) throw new TypeError(`${path} is not plain JSON, so it cannot be approved as it is.`);
  const given = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(given.map(([key, item]) => [key, copy(item, `${path}.${key}`)]));
}

/** The tool runs with what comes back from the server, so a value that JSON would alter is refused. */
export function toArguments(args: unknown = {}): JsonObject {
  if (!isPlainObject(args)) throw new TypeError("A guarded tool takes one plain object of named arguments.");
  return copy(args, "args") as JsonObject;
}

export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  try {
    return JSON.stringify(value ?? null) ?? inspect(value);
  } catch {
    return inspect(value);
  }
}

export function excerpt(value: unknown): string {
  const text = asText(value);
  const cut = text.length > EXCERPT_CHARS ? `… (cut from ${text.length} characters)` : "";
  return `${text.slice(0, EXCERPT_CHARS)}${cut}`.replaceAll("\0", "\uFFFD").toWellFormed();
}

export function reportable(output: unknown): Json {
  try {
    const text = JSON.stringify(output ?? null);
    return Buffer.byteLength(text) <= OUTPUT_BYTES ? JSON.parse(text) : excerpt(output);
  } catch {
    return excerpt(output);
  }
}
