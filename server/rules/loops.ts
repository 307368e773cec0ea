import { canonicalJson, type JsonObject } from "@/server/contract/values";

type Call = { tool: string; args: JsonObject | null; result: string | null };
type Repeat = { tool: string; count: number };

/**
 * The call that most often came back with the same result, in a row or not. A call with no result yet is not counted,
 * so this is null until one has come back.
 */
export function mostRepeated(calls: Call[]): Repeat | null {
  const resultsByCall = new Map<string, Map<string, number>>();
  let most: Repeat | null = null;
  for (const { tool, args, result } of calls) {
    if (result === null) continue;
    const call = canonicalJson([tool, args]);
    const results = resultsByCall.get(call) ?? new Map<string, number>();
    const count = (results.get(result) ?? 0) + 1;
    resultsByCall.set(call, results.set(result, count));
    if (!most || count >= most.count) most = { tool, count };
  }
  return most;
}
