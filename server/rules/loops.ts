import type { JsonObject } from "@/server/contract/values";
import { argsHashOf, shortHash } from "./args-hash";

// A loop is the same call with the same result, again and again, with no new call or result between. Only the result
// is read loosely: a call with another id in its arguments is work on something else.

export type LoopCall = { tool: string; args: JsonObject | null; argsHash?: number | null };

/** From each end of a long result. */
const COMPARED_CHARS = 8000;

const FIELD_VALUE = String.raw`\\?["']?\s{0,2}[:=#]\s{0,2}\\?["']?[\w.:+-]{1,80}`;

/** What differs between two answers that say the same. */
const TIMES_AND_IDS = new RegExp(
  [
    // Fields such as request_id, traceId, created_at and elapsed.
    `(?:(?<![A-Za-z])(?:[pP]?id|P?ID|Id|at|ts|ms|[tT]ime|[tT]imestamp|[dD]ate|duration|elapsed|latency|took|nonce)|(?<=[a-z])(?:I[dD]|At|Ms|Time))${FIELD_VALUE}`,
    String.raw`\b(?:[pP]?id|P?ID) \d+`,
    String.raw`\b[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}`,
    String.raw`\b\d{4}[-/]\d\d[-/]\d\dT?`,
    String.raw`(?<!\d)\d{1,2}:\d\d:\d\d(?:[.,]\d+)?`,
    String.raw`\b(?:\d+m)?\d+(?:\.\d+)?\s?(?:[nµum]?s|secs?|(?:milli)?seconds?)\b`,
    // Tokens, hashes, addresses in memory and counts of seconds since 1970.
    String.raw`\b(?=\w*\d)\w{6,}(?:\.\d+)?`,
    String.raw`\b[a-z]{2,12}[-_]\d+\b`,
    String.raw`/tmp/tmp[\w.]+`,
  ].join("|"),
  "g",
);

function essenceOf(result: string): string {
  const masked = (text: string): string => text.replace(TIMES_AND_IDS, "#");
  if (result.length <= 4 * COMPARED_CHARS) return masked(result);
  // Cut after masking, since an id of another length would move the cut.
  const [head, tail] = [masked(result.slice(0, 2 * COMPARED_CHARS)), masked(result.slice(-2 * COMPARED_CHARS))];
  return head.slice(0, COMPARED_CHARS) + tail.slice(-COMPARED_CHARS);
}

function prefixOf({ tool, args, argsHash }: LoopCall): string {
  return `${(argsHash ?? argsHashOf(tool, args)).toString(36)}:`;
}

/** The same for the same call with the same result, apart from the times and ids in that result. */
export function fingerprintOf(call: LoopCall, result: string): string {
  return prefixOf(call) + shortHash(essenceOf(result)).toString(36);
}

/** How often each fingerprint has come since the last one that was new, that one included. */
export function countsSinceProgress(fingerprints: string[]): Map<string, number> {
  const seen = new Set<string>();
  const counts = new Map<string, number>();
  for (const fingerprint of fingerprints) {
    if (!seen.has(fingerprint)) counts.clear();
    seen.add(fingerprint);
    counts.set(fingerprint, (counts.get(fingerprint) ?? 0) + 1);
  }
  return counts;
}

export function mostRepeats(fingerprints: string[]): number {
  return Math.max(0, ...countsSinceProgress(fingerprints).values());
}

/** How often this call has come back with one result since the last progress. */
export function repeatsOf(call: LoopCall, fingerprints: string[]): number {
  const prefix = prefixOf(call);
  const counts = [...countsSinceProgress(fingerprints)].filter(([fingerprint]) => fingerprint.startsWith(prefix));
  return Math.max(0, ...counts.map(([, count]) => count));
}
