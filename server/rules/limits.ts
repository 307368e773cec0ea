import type { Judgement, Limit, Policy, RuleMatch } from "@/server/contract/policy";
import type { Versioned } from "@/server/contract/resources";
import { allowForHistory, newAllowances } from "./cost/steps";
import { type Amount, compileAmount } from "./expression";
import { decimalSum } from "./expression/decimals";
import { bindingsFor, type Covers, enabledIn, type Facts, matchOf, type Policies, toolMatcher } from "./policy";
import { sha256 } from "./sha256";

/** What a call asks of one limit. With an `error` a person must look, and it asks for what is known, if anything. */
export type Draw = { policy: Versioned<Policy>; limit: Limit; scope: string; amount: number; error: string | null };

type Compiled = { measure: string; covers: Covers; amountOf: Amount };

const compiledLimits = new WeakMap<Limit, Compiled>();

function compiled(limit: Limit): Compiled {
  const found = compiledLimits.get(limit) ?? {
    measure: sha256(`${limit.tool}\n${limit.sum ?? ""}`).slice(0, 32),
    covers: toolMatcher(limit.tool),
    amountOf: limit.sum ? compileAmount(limit.sum) : () => 1,
  };
  compiledLimits.set(limit, found);
  return found;
}

/** Names what a limit adds up. Amounts are kept under this, so they outlast the limit's name, `per` and window. */
export function measureOf(limit: Limit): string {
  return compiled(limit).measure;
}

export function limitsCovering(policies: Policies, tool: string): Limit[] {
  return enabledIn(policies).flatMap(({ limits }) => limits.filter((limit) => compiled(limit).covers(tool)));
}

export function isShared({ per }: Limit): boolean {
  return per !== "run";
}

export function drawsOf(policies: Policies, facts: Facts, allowances = newAllowances()): Draw[] {
  allowForHistory(allowances, facts.run.calls?.length);
  const scopes = { run: facts.run.id, agent: facts.agent.name, all: "" };
  return enabledIn(policies).flatMap((policy) =>
    policy.limits
      .filter((limit) => compiled(limit).covers(facts.tool?.name))
      .map((limit) => {
        const { covers, amountOf } = compiled(limit);
        const covered = covers(facts.tool?.name);
        const amount: ReturnType<Amount> =
          typeof covered === "object" ? covered : amountOf(bindingsFor(facts), allowances[policy.mode]);
        const scope = scopes[limit.per];
        // A negative amount counts as nothing, or it would make room.
        return typeof amount === "number"
          ? { policy, limit, scope, amount: Math.max(0, amount), error: null }
          : { policy, limit, scope, amount: Math.max(0, amount.value ?? 0), error: amount.error };
      }),
  );
}

const SCOPE_WORDS = { run: "this run's total", agent: "this agent's total", all: "the total" };

/**
 * The match that a draw makes, or null when it fits. `used` has been sent, and `waiting` is ahead of this call and may
 * never be. So `waiting` can put a call before a person, but never refuses it.
 */
export function overrunOf({ policy, limit, amount, error }: Draw, used: number, waiting = 0): RuleMatch | null {
  const when = limit.sum ?? null;
  const certain = decimalSum(used, amount);
  const total = decimalSum(certain, waiting);
  const fits = amount === 0 || total <= limit.max;
  if (error && fits)
    return matchOf(policy, limit, {
      kind: "error",
      when,
      reason: `Limit "${limit.name}" could not be evaluated: ${error}`,
    });
  if (fits) return null;
  const window = limit.windowSeconds ? ` over ${limit.windowSeconds} s` : "";
  const unsent = waiting > 0 ? `, counting ${waiting} not sent yet` : "";
  const figures = `This brings ${SCOPE_WORDS[limit.per]}${window} to ${total}${limit.sum ? "" : " calls"}, above the limit of ${limit.max}${unsent}`;
  const reason = limit.reason ? `${limit.reason}. ${figures}` : figures;
  const match = matchOf(policy, limit, { kind: "limit", when, reason });
  if (isShared(limit)) match.shared = true;
  return certain > limit.max ? match : { ...match, decision: "escalate" };
}

/** Whether it was refused only by limits that other runs draw on too, which says nothing about its agent. */
export function isBlameless({ verdict, matches }: Judgement): boolean {
  return matches.every(({ decision, shadow, shared }) => shadow || decision !== verdict || shared);
}
