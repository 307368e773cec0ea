import { type ItemFormat, type ItemsRead, readItems } from "@/server/contract/read-items";
import { isJsonObject } from "@/server/contract/values";

/** A map's items as they were pasted or uploaded. Without `format`, it is detected. */
export type ItemSource = { text: string; fileName?: string; format?: ItemFormat };

/** `fields` are those of the first item that a variable can name. */
export type ItemReading = ItemsRead & { fields: string[] };

const FIELDS_OFFERED = 12;

export function readSource({ text, ...options }: ItemSource): ItemReading {
  const read = readItems(text, options);
  const [first] = read.items;
  const fields = isJsonObject(first) ? Object.keys(first).filter((key) => /^[\w-]+$/.test(key)) : [];
  return { ...read, fields: fields.slice(0, FIELDS_OFFERED) };
}
