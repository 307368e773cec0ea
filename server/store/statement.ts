import type pg from "pg";

export type Statement = { text: string; values: unknown[] };

const MOST_PREPARED = 500;
const names = new Map<string, string>();

/** A named statement is parsed once for each connection. The empty name is Postgres's for one that is not kept. */
export function nameOf(text: string): string {
  if (!names.has(text) && names.size < MOST_PREPARED) names.set(text, `s${names.size}`);
  return names.get(text) ?? "";
}

/** `pg` would write an object as JSON too, but would report a failure only after the statements behind it had left. */
function written(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(written);
  return typeof value === "object" && value !== null && !(value instanceof Date) ? JSON.stringify(value) : value;
}

export function toQuery({ text, values }: Statement): pg.QueryConfig {
  return { name: nameOf(text), text, values: values.map(written) };
}
