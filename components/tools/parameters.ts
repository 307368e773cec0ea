import type { JsonObject } from "@/server/contract/values";
import { asList, asObject, asText, renameKey, withValue } from "../registry/draft";

const NUMBER_BOUNDS = { minimum: "At least", exclusiveMinimum: "Above", maximum: "At most", exclusiveMaximum: "Below" };

const BOUNDS = new Map<string, Record<string, string>>([
  ["string", { minLength: "Min length", maxLength: "Max length" }],
  ["number", NUMBER_BOUNDS],
  ["integer", NUMBER_BOUNDS],
  ["array", { minItems: "Min items", maxItems: "Max items" }],
]);

/** Labels by keyword. */
export function boundsOf(schema: JsonObject): Record<string, string> {
  return BOUNDS.get(asText(schema.type)) ?? {};
}

export function isRequired(schema: JsonObject, name: string): boolean {
  return asList(schema.required).includes(name);
}

export function setRequired(schema: JsonObject, name: string, required: boolean): JsonObject {
  const names = asList(schema.required).filter((other) => other !== name);
  if (required) names.push(name);
  return asObject(withValue(schema, "required", names.length > 0 ? names : undefined));
}

export function renameParameter(schema: JsonObject, from: string, to: string): JsonObject {
  const renamed = { ...schema, properties: renameKey(asObject(schema.properties), from, to) };
  return isRequired(schema, from) ? setRequired(setRequired(renamed, from, false), to, true) : renamed;
}

export function removeParameter(schema: JsonObject, name: string): JsonObject {
  return setRequired(asObject(withValue(schema, ["properties", name], undefined)), name, false);
}
