import type { Limit, Rule } from "@/server/contract/policy";
import { type Covers, enabledIn, type Policies, toolMatcher } from "./policy";

export function readsCalls(source: string | undefined): boolean {
  return source !== undefined && /\brun\b(?!\.(?:id|pattern|labels|tokens|usd)\b)/.test(source);
}

const readers = new WeakMap<Policies, Covers[]>();

function readersIn(policies: Policies): Covers[] {
  const found =
    readers.get(policies) ??
    enabledIn(policies)
      .flatMap(({ rules, limits }): (Rule | Limit)[] => [
        ...rules.filter(({ when }) => readsCalls(when)),
        ...limits.filter(({ sum }) => readsCalls(sum)),
      ])
      .map(({ tool }) => toolMatcher(tool));
  readers.set(policies, found);
  return found;
}

/** Whether any expression could be reading `run.calls`. */
export function mayReadCalls(policies: Policies): boolean {
  return readersIn(policies).length > 0;
}

/** A run's earlier calls are loaded only for a tool, or with none a dispatch, whose rules could be reading them. */
export function needsEarlierCalls(policies: Policies, tool: string | undefined): boolean {
  return readersIn(policies).some((covers) => covers(tool));
}
