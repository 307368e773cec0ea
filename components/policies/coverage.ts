import picomatch from "picomatch";
import type { Policy, Rule } from "@/server/contract/policy";
import { BUILT_IN_TOOLS } from "@/server/contract/tool";

/** The same matcher as the gate's. */
export function covers(glob: string | undefined, tool: string): boolean {
  return !!glob && picomatch(glob)(tool);
}

export function toolsCovered(glob: string, tools: readonly { name: string }[]): string[] {
  return [...tools.map(({ name }) => name), ...BUILT_IN_TOOLS].filter((name) => covers(glob, name));
}

export function governs({ rules, limits }: Policy, tool: string): boolean {
  return [...rules, ...limits].some((rule) => covers(rule.tool, tool));
}

export function rulesFor(tool: string, policies: readonly Policy[]): { policy: Policy; rule: Rule }[] {
  return policies.flatMap((policy) =>
    policy.rules.filter((rule) => covers(rule.tool, tool)).map((rule) => ({ policy, rule })),
  );
}
