import type { Grant } from "@/server/contract/grants";
import type { Judgement } from "@/server/contract/policy";
import { canonicalJson, type Json, type JsonObject } from "@/server/contract/values";
import { escalating } from "./policy";

/**
 * The rules that a grant would have to answer for this judgement, or null when no grant may: one person's word cannot
 * stand in for a limit, a rule that failed, low trust, or a rule that wants a second person.
 */
export function grantableRules(judgement: Judgement | null): string[] | null {
  if (judgement?.verdict !== "escalate" || judgement.distrusted) return null;
  const matches = escalating(judgement);
  const needsMore = matches.some(
    ({ kind, terms }) => kind !== "rule" || (terms && (terms.minApprovals > 1 || terms.excludeLauncher)),
  );
  if (needsMore) return null;
  return matches.length > 0
    ? matches.map(({ policy, policyVersion, rule }) => `${policy}@${policyVersion}/${rule}`)
    : ["(no rule)"];
}

function fits(approved: Json | undefined, given: Json | undefined, mayVary: boolean): boolean {
  if (!mayVary) return canonicalJson(approved) === canonicalJson(given);
  if (typeof approved !== "number") return true;
  return typeof given === "number" && given >= Math.min(0, approved) && given <= Math.max(0, approved);
}

export function grantCovers(grant: Pick<Grant, "args" | "vary" | "rules">, args: JsonObject, rules: string[]): boolean {
  const names = new Set([...Object.keys(grant.args), ...Object.keys(args)]);
  return (
    rules.every((rule) => grant.rules.includes(rule)) &&
    [...names].every((name) => fits(grant.args[name], args[name], grant.vary.includes(name)))
  );
}
