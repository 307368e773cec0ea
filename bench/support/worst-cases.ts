import { LIMITS } from "@/server/contract/limits";
import type { JsonObject } from "@/server/contract/values";

/** A tool's schema and conditions, and the arguments on which they take longest. */
export type WorstCase = { name: string; schema?: JsonObject; when?: string; args: JsonObject; callsInReply?: number };

const WORDS = "^([a-zA-Z0-9]+\\s?)+$";
const MOST_CHARS = LIMITS.argumentChars - 100;
const MOST_VALUES = LIMITS.argumentValues - 100;

function listOf<Item>(length: number, item: (index: number) => Item): Item[] {
  return Array.from({ length: Math.floor(length) }, (_, index) => item(index));
}

const ids = (count: number): string[] => listOf(count, (index) => `i${index.toString(36)}`);
const of = (value: JsonObject): JsonObject => ({ type: "object", properties: { value } });
const EACH_PAIR = "args.value.all(a, args.value.all(b, a != b || a == b))";

export const WORST_CASES: WorstCase[] = [
  {
    name: "a pattern that backtracks, on one sentence",
    schema: of({ pattern: WORDS }),
    args: { value: "Please refund the customer for the parcel that came damaged." },
  },
  {
    name: "the same, on the longest text",
    schema: of({ pattern: WORDS }),
    args: { value: `${"word ".repeat(MOST_CHARS / 5)}.` },
  },
  { name: "a back-reference", schema: of({ pattern: "^(a+)+\\1b$" }), args: { value: "a".repeat(50) } },
  {
    name: "the format uri-reference",
    schema: of({ format: "uri-reference" }),
    args: { value: `http://${"a:".repeat(30_000)} ` },
  },
  {
    name: "uniqueItems, on the most objects",
    schema: of({ uniqueItems: true }),
    args: { value: listOf(MOST_VALUES / 2, (id) => ({ id })) },
  },
  { name: "a macro in a macro, on the most ids", when: EACH_PAIR, args: { value: ids(MOST_VALUES) } },
  {
    name: "a field that every item lacks",
    when: "args.value.all(item, item.a == 1 || item.b == 1)",
    args: { value: listOf(MOST_VALUES, () => ({})) },
  },
  {
    name: "the most keys",
    schema: of({ patternProperties: { [WORDS]: { type: "array" } } }),
    when: EACH_PAIR,
    args: { value: Object.fromEntries(ids(LIMITS.argumentKeys - 2).map((id) => [id, listOf(3, (index) => index)])) },
  },
  {
    name: "an RE2 pattern with many states",
    when: 'args.value.matches("a[ab]{200}c?[xy]")',
    args: {
      value: listOf(MOST_CHARS / 20, (index) => ((index * 48_271) % 2 ** 20).toString(2).padStart(20, "0"))
        .join("")
        .replaceAll("0", "a")
        .replaceAll("1", "b"),
    },
  },
  {
    name: "SQL",
    when: "args.value.all(query, sql.isReadOnly(query))",
    args: { value: listOf(100, (index) => `select ${"a,".repeat(1000)}${index} -- all`) },
  },
  {
    name: "addresses",
    when: 'email.allWithin(args.value, ["example.com"])',
    args: {
      value: ids(MOST_CHARS / 25)
        .slice(0, MOST_VALUES)
        .map((id) => `${id}@example.com`),
    },
  },
  {
    name: "a model's reply with the most calls, which use up every allowance",
    schema: of({ items: { pattern: "^(i+)+\\1b$" } }),
    when: EACH_PAIR,
    args: { value: ["i".repeat(50), ...ids(MOST_VALUES / LIMITS.callsPerTurn - 3)] },
    callsInReply: LIMITS.callsPerTurn,
  },
];
