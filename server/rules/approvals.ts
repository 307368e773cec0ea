import type { Judgement, Terms } from "@/server/contract/policy";
import { canonicalJson } from "@/server/contract/values";
import { escalating } from "./policy";

export type Person = { id: string; email: string };

/** Every rule's terms stand by themselves, so adding to `earlier` can only ask for more. */
export function termsOf(judgement: Judgement, earlier: Terms[] = []): Terms[] {
  const all = [...earlier, ...escalating(judgement).flatMap(({ terms }) => terms ?? [])];
  return [...new Map(all.map((terms) => [canonicalJson(terms), terms])).values()];
}

export function deadlineOf(judgement: Judgement): number | null {
  const deadlines = escalating(judgement).flatMap(({ expiresInSeconds }) => expiresInSeconds ?? []);
  return deadlines.length > 0 ? Math.min(...deadlines) : null;
}

function barFrom({ rule, approvers, excludeLauncher }: Terms, person: Person, launcherId: string): string | null {
  if (excludeLauncher && person.id === launcherId)
    return `Rule "${rule}" does not let whoever launched the run approve.`;
  return approvers && !approvers.includes(person.email)
    ? `Rule "${rule}" lets only ${approvers.join(", ")} approve.`
    : null;
}

export function unmetTerms(terms: Terms[], approvals: Person[], launcherId: string): Terms[] {
  return terms.filter((term) => {
    const counted = approvals.filter((person) => !barFrom(term, person, launcherId));
    return new Set(counted.map(({ id }) => id)).size < term.minApprovals;
  });
}

/** Why this person's approval would count towards none of these terms, or null when it would count. */
export function barredFrom(terms: Terms[], person: Person, launcherId: string): string | null {
  const bars = terms.map((term) => barFrom(term, person, launcherId));
  return bars.includes(null) ? null : (bars[0] ?? null);
}
