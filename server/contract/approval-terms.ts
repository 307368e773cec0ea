import type { Terms } from "./policy";

export type Person = { id: string; email: string };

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
