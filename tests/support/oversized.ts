import { LIMITS } from "@/server/contract/limits";

/** A cap at which the server must refuse all of these, also many at once. */
export const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=256" };

const listOf = (item: string, count: number) => `[${`${item},`.repeat(count - 1)}${item}]`;
const run = (fields: string) => `{"task":"a",${fields}}`;
const map = (items: string) => run(`"pattern":"map_reduce","agent":"a","items":${items}`);
const file = (source: string) => JSON.stringify({ source });
const keys = (count: number) => Array.from({ length: count }, (_, n) => `"${n.toString(36)}_":0`).join();

function billionLaughs() {
  const levels = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} ${listOf(`*a${n}`, 10)}`);
  return ["a0: &a0 lol", ...levels].join("\n");
}

/** Requests past a limit: what each is, its path, its body, and the status and message that it must get. */
export const OVERSIZED: [name: string, path: string, body: () => string, refusal: RegExp][] = [
  [
    "a body over the limit",
    "/runs",
    () => run(`"x":"${"x".repeat(LIMITS.bodyBytes)}"`),
    /^413 .*larger than the limit/,
  ],
  ["2,700,000 empty objects", "/runs", () => map(listOf("{}", 2_700_000)), /^400 .*more than 1000000 values/],
  ["4,000,000 levels", "/runs", () => map("[".repeat(4e6) + "]".repeat(4e6)), /^400 .*more than 1000000 values/],
  ["900,000 levels", "/runs", () => map("[".repeat(9e5) + "]".repeat(9e5)), /^400 items.*nested more than 32/],
  ["990,000 items", "/runs", () => map(listOf("{}", 990_000)), /^400 items: .*at most 50000/],
  ["700,000 unknown fields", "/runs", () => run(keys(700_000)), /^400 .*more than 100000 keys/],
  ["700,000 labels", "/runs", () => run(`"labels":{${keys(700_000)}}`), /^400 .*more than 100000 keys/],
  ["990,000 faulty steps", "/runs", () => run(`"pattern":"pipeline","steps":${listOf("0", 990_000)}`), /^400 steps/],
  ["a long task", "/runs", () => JSON.stringify({ task: "x".repeat(8e6) }), /^400 task: must be at most/],
  ["990,000 resources", "/apply", () => `{"resources":${listOf("{}", 990_000)}}`, /^400 resources: .*at most 500/],
  [
    "990,000 faulty rules",
    "/apply",
    () => `{"resources":[{"kind":"Policy","name":"p","rules":${listOf("{}", 990_000)}}]}`,
    /^400 resources.0.rules/,
  ],
  ["aliases for a billion values", "/apply", () => file(billionLaughs()), /^400 .*more than \d+ (values|characters)/],
  [
    "501 aliases",
    "/apply",
    () => file(`a: &a 1\nb: ${listOf("*a", LIMITS.aliases + 1)}`),
    /^400 .*more than 500 aliases/,
  ],
  ["YAML 100,000 levels deep", "/apply", () => file("[".repeat(100_000)), /^400 .*nested more than 32/],
  ["YAML of 400,000 values", "/apply", () => file(listOf("1", 400_000)), /^400 .*more than 150000/],
  ["a long file", "/apply", () => file("#".repeat(LIMITS.sourceChars + 1)), /^400 source: must be at most/],
];

export async function postText({ url, token }: { url: string; token: string }, path: string, body: string) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const response = await fetch(`${url}/api/v1${path}`, { method: "POST", headers, body });
  return `${response.status} ${((await response.json()) as { message?: string }).message}`;
}
