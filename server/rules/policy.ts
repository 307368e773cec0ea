import picomatch from "picomatch";
import type { CallStatus } from "@/server/contract/calls";
import {
  type Judgement,
  type Limit,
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

export type AgentFacts = { name: string; scopes: string[]; capability: string | null; trust: number };

export type EarlierCall = { tool: string; args: JsonObject; status: CallStatus };

/** What a rule can see. For a dispatch, `args` holds the task and the capability, and there is no `tool`. */
export type Facts = {
  args: JsonObject;
  tool?: { name: string; effect: Effect };
  agent: AgentFacts;
  /** The agents that handed this work on, outermost first. A rule sees their names, and `agent`'s, as `chain`. */
  above: AgentFacts[];
  run: {
    id: string;
    pattern: string;
    labels: Record<string, string>;
    tokens: number;
    usd: number;
    /** Left out when they are too large to load, so that a rule which reads them fails and a person is asked. */
    calls?: EarlierCall[];
  };
};

export type Policies = Pick<Registry, "policies" | "revision">;

type CompiledRule = { rule: Rule; covers: (tool: string | undefined) => boolean; holds: Condition };

const compiledPolicies = new WeakMap<Policy, CompiledRule[]>();

export function toolMatcher(pattern: string | undefined): CompiledRule["covers"] {
  if (pattern === undefined || /^\w+$/.test(pattern)) return (tool) => tool === pattern;
  const glob = picomatch.makeRe(pattern);
  return (tool) => tool !== undefined && glob.test(tool);
}

function compiled(policy: Policy): CompiledRule[] {
  let rules = compiledPolicies.get(policy);
  if (!rules) {
    rules = policy.rules.map((rule) => ({
      rule,
      covers: toolMatcher(rule.tool),
      holds: rule.when ? compileCondition(rule.when) : () => true,
    }));
    compiledPolicies.set(policy, rules);
  }
  return rules;
}

export function enabledIn({ policies }: Policies): Versioned<Policy>[] {
  return [...policies.values()].filter(({ enabled }) => enabled);
}

export function matchOf(
  policy: Versioned<Policy>,
  source: Rule | Limit,
  { kind, when, reason }: Pick<RuleMatch, "kind" | "when" | "reason">,
): RuleMatch {
  const { name: rule, approvers = null, minApprovals = 1, excludeLauncher = false } = source;
  return {
    policy: policy.name,
    policyVersion: policy.version,
    rule,
    kind,
    when,
    reason,
    // The gate fails closed: whatever a rule that cannot be evaluated meant to do, a person looks.
    decision: kind === "error" ? "escalate" : source.decision,
    shadow: policy.mode === "shadow",
    expiresInSeconds: source.expiresInSeconds ?? null,
    terms: approvers || minApprovals > 1 || excludeLauncher ? { rule, approvers, minApprovals, excludeLauncher } : null,
  };
}

function bindAs(agent: AgentFacts, { args, tool, agent: acting, above, run }: Facts): Bindings {
  const chain = [...above, acting].map(({ name }) => name);
  return bind(tool ? { args, tool, agent, chain, run } : { args, agent, chain, run });
}

/** The rules and each of the limits ask about the same call, one after another. */
let latest: { facts: Facts; bindings: Bindings } | undefined;

export function bindingsFor(facts: Facts): Bindings {
  if (latest?.facts !== facts) latest = { facts, bindings: bindAs(facts.agent, facts) };
  return latest.bindings;
}

function rulesMatching(policies: Policies, tool: string | undefined, bindings: Bindings, only?: Verdict): RuleMatch[] {
  const matches: RuleMatch[] = [];
  for (const policy of enabledIn(policies)) {
    for (const { rule, covers, holds } of compiled(policy)) {
      const held = (!only || rule.decision === only) && covers(tool) && holds(bindings);
      if (held === false) continue;
      const reason =
        held === true
          ? rule.reason || `Rule "${rule.name}" matched`
          : `Rule "${rule.name}" could not be evaluated: ${held.error}`;
      matches.push(matchOf(policy, rule, { kind: held === true ? "rule" : "error", when: rule.when ?? null, reason }));
    }
  }
  return matches;
}

/** A call that an agent higher in the chain would be blocked from making cannot be had by handing the work on. */
function blocksAbove(policies: Policies, facts: Facts, own: RuleMatch[]): RuleMatch[] {
  const isNew = ({ policy, rule, decision }: RuleMatch): boolean =>
    !own.some((match) => match.policy === policy && match.rule === rule && match.decision === decision);
  return (facts.tool ? facts.above : []).flatMap((agent) =>
    rulesMatching(policies, facts.tool?.name, bindAs(agent, facts), "block")
      .filter(isNew)
      .map((match) => ({ ...match, reason: `${match.reason} (for ${agent.name}, which handed this work on)` })),
  );
}

function defaultFor(tool: Facts["tool"]): Pick<Judgement, "verdict" | "reason"> {
  if (!tool) return { verdict: "approve", reason: "No rule matched" };
  if (BUILT_IN_TOOLS.includes(tool.name))
    return { verdict: "approve", reason: "No rule matched, and the tool is built in" };
  return tool.effect === "read"
    ? { verdict: "approve", reason: "No rule matched, and the tool only reads" }
    : { verdict: "escalate", reason: "No rule matched, and the tool has effects" };
}

/** The verdict on a call or a dispatch. `overruns` are the limits that the call would pass. */
export function applyPolicy(policies: Policies, facts: Facts, overruns: RuleMatch[] = []): Judgement {
  const own = rulesMatching(policies, facts.tool?.name, bindingsFor(facts));
  const matches = [...own, ...blocksAbove(policies, facts, own), ...overruns];
  let match: RuleMatch | null = null;
  for (const next of matches) {
    if (!next.shadow && (!match || VERDICTS.indexOf(next.decision) > VERDICTS.indexOf(match.decision))) match = next;
  }
  const { verdict, reason } = match ? { verdict: match.decision, reason: match.reason } : defaultFor(facts.tool);
  return { verdict, reason, match, matches, revision: policies.revision };
}

/** The rules and limits that ask for a person. */
export function escalating({ matches }: Judgement): RuleMatch[] {
  return matches.filter(({ decision, shadow }) => decision === "escalate" && !shadow);
}

export function judgesDispatch(policies: Policies): boolean {
  return enabledIn(policies).some(({ rules }) => rules.some(({ on }) => on === "dispatch"));
}
