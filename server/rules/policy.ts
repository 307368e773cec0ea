import picomatch from "picomatch";
import {
  type Judgement,
  type Policy,
  type Rule,
  type RuleMatch,
  VERDICTS,
  type Verdict,
} from "@/server/contract/policy";
import type { Versioned } from "@/server/contract/resources";
import { BUILT_IN_TOOLS, type Effect } from "@/server/contract/tool";
import type { JsonObject } from "@/server/contract/values";
import { type Bindings, bind, type Condition, compileCondition } from "./expression";
import type { Registry } from "./registry";

/** What a rule's condition can see. */
export type CallFacts = {
  args: JsonObject;
  tool: { name: string; effect: Effect };
  agent: { name: string };
  chain: string[];
  run: { id: string; labels: Record<string, string> };
};

type CompiledRule = { rule: Rule; covers: (tool: string) => boolean; holds: Condition };

const compiledPolicies = new WeakMap<Policy, CompiledRule[]>();

function compiled(policy: Policy): CompiledRule[] {
  let rules = compiledPolicies.get(policy);
  if (!rules) {
    rules = policy.rules.map((rule) => ({
      rule,
      covers: picomatch(rule.tool),
      holds: rule.when ? compileCondition(rule.when) : () => true,
    }));
    compiledPolicies.set(policy, rules);
  }
  return rules;
}

function matchesIn(policy: Versioned<Policy>, tool: string, bindings: Bindings, only?: Verdict): RuleMatch[] {
  return compiled(policy).flatMap(({ rule, covers, holds }) => {
    const held = (!only || rule.decision === only) && covers(tool) && holds(bindings);
    if (held === false) return [];
    return {
      policy: policy.name,
      policyVersion: policy.version,
      rule: rule.name,
      when: rule.when ?? null,
      // The gate fails closed: whatever the rule meant to do, a person looks.
      decision: held === true ? rule.decision : "escalate",
      reason:
        held === true
          ? rule.reason || `Rule "${rule.name}" matched`
          : `Rule "${rule.name}" could not be evaluated: ${held.error}`,
      shadow: policy.mode === "shadow",
      expiresInSeconds: rule.expiresInSeconds ?? null,
    };
  });
}

function strictest(matches: RuleMatch[]): RuleMatch | undefined {
  return matches.toSorted((a, b) => VERDICTS.indexOf(b.decision) - VERDICTS.indexOf(a.decision))[0];
}

function allMatches({ policies }: Registry, facts: CallFacts, only?: Verdict): RuleMatch[] {
  const bindings = bind(facts);
  return [...policies.values()]
    .filter((policy) => policy.enabled)
    .flatMap((policy) => matchesIn(policy, facts.tool.name, bindings, only));
}

/** A call that an agent higher in the chain would be blocked from making cannot be had by handing the work on. */
function blocksAbove(registry: Registry, facts: CallFacts): RuleMatch[] {
  return facts.chain.slice(0, -1).flatMap((name) =>
    allMatches(registry, { ...facts, agent: { name } }, "block").map((match) => ({
      ...match,
      reason: `${match.reason} (for ${name}, which handed this work on)`,
    })),
  );
}

export function judgeCall(registry: Registry, facts: CallFacts): Judgement {
  const { revision } = registry;
  const own = allMatches(registry, facts);
  const isNew = ({ policy, rule, decision }: RuleMatch): boolean =>
    !own.some((match) => match.policy === policy && match.rule === rule && match.decision === decision);
  const matches = [...own, ...blocksAbove(registry, facts).filter(isNew)];
  const match = strictest(matches.filter(({ shadow }) => !shadow));
  if (match) return { verdict: match.decision, reason: match.reason, match, matches, revision };
  if (BUILT_IN_TOOLS.includes(facts.tool.name)) {
    return { verdict: "approve", reason: "No rule matched, and the tool is built in", match: null, matches, revision };
  }
  return facts.tool.effect === "read"
    ? { verdict: "approve", reason: "No rule matched, and the tool only reads", match: null, matches, revision }
    : { verdict: "escalate", reason: "No rule matched, and the tool has effects", match: null, matches, revision };
}
