import type { Limit, Policy, RuleMatch } from "@/server/contract/policy";
import type { Versioned } from "@/server/contract/resources";
import { type Amount, compileAmount } from "./expression";
import { decimalSum } from "./expression/decimals";
import { bindingsFor, enabledIn, type Facts, matchOf, type Policies, toolMatcher } from "./policy";

/** What a call asks of one limit. With an `error` it asks for nothing, and a person must look. */
export type Claim = { policy: Versioned<Policy>; limit: Limit; scope: string; amount: number; error: string | null };

const compiledLimits = new WeakMap<Limit, { covers: (tool: string | undefined) => boolean; amountOf: Amount }>();

function compiled(limit: Limit): NonNullable<ReturnType<typeof compiledLimits.get>> {
  const found = compiledLimits.get(limit) ?? {
    covers: toolMatcher(limit.tool),
    amountOf: limit.sum ? compileAmount(limit.sum) : () => 1,
  };
  compiledLimits.set(limit, found);
  return found;
}

export function claimsOf(policies: Policies, facts: Facts): Claim[] {
  const scopes = { run: facts.run.id, agent: facts.agent.name, all: "" };
  return enabledIn(policies).flatMap((policy) =>
    policy.limits
      .filter((limit) => compiled(limit).covers(facts.tool?.name))
      .map((limit) => {
        const amount = compiled(limit).amountOf(bindingsFor(facts));
        const scope = scopes[limit.per];
        // A negative amount counts as nothing, or it would make room.
        return typeof amount === "number"
          ? { policy, limit, scope, amount: Math.max(0, amount), error: null }
          : { policy, limit, scope, amount: 0, error: amount.error };
      }),
  );
}

const SCOPE_WORDS = { run: "this run's total", agent: "this agent's total", all: "the total" };

/** The match that a claim makes when `used` of its limit is already taken, or null when it fits. */
export function overrunOf({ policy, limit, amount, error }: Claim, used: number): RuleMatch | null {
  const when = limit.sum ?? null;
  if (error)
    return matchOf(policy, limit, {
      kind: "error",
      when,
      reason: `Limit "${limit.name}" could not be evaluated: ${error}`,
    });
  const total = decimalSum(used, amount);
  if (amount === 0 || total <= limit.max) return null;
  const window = limit.windowSeconds ? ` over ${limit.windowSeconds} s` : "";
  const figures = `This brings ${SCOPE_WORDS[limit.per]}${window} to ${total}${limit.sum ? "" : " calls"}, above the limit of ${limit.max}`;
  return matchOf(policy, limit, {
    kind: "limit",
    when,
    reason: limit.reason ? `${limit.reason}. ${figures}` : figures,
  });
}
