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

/** The deciding rule's reason, and any limit, fault or caution besides, which an approver must not miss. */
export function reasonsOf(judgement: Judgement): string {
  const others = escalating(judgement).filter(({ kind }) => kind !== "rule");
  return [...new Set([judgement.reason, ...others.map(({ reason }) => reason), judgement.caution ?? []].flat())].join(
    ". ",
  );
}
