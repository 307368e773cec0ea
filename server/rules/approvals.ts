import type { Judgement, Terms } from "@/server/contract/policy";
import { canonicalJson } from "@/server/contract/values";
import { escalating } from "./policy";

/** Every rule's terms stand by themselves, so adding to `earlier` can only ask for more. */
export function termsOf(judgement: Judgement, earlier: Terms[] = []): Terms[] {
  const all = [...earlier, ...escalating(judgement).flatMap(({ terms }) => terms ?? [])];
  return [...new Map(all.map((terms) => [canonicalJson(terms), terms])).values()];
}

export function deadlineOf(judgement: Judgement): number | null {
  const deadlines = escalating(judgement).flatMap(({ expiresInSeconds }) => expiresInSeconds ?? []);
  return deadlines.length > 0 ? Math.min(...deadlines) : null;
}
