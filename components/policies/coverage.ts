import picomatch from "picomatch";
import type { Policy, Rule } from "@/server/contract/policy";

/** The same matcher as the gate's. */
export function covers(glob: string | undefined, tool: string): boolean {
  return !!glob && picomatch(glob)(tool);
}

export function rulesFor(tool: string, policies: readonly Policy[]): { policy: Policy; rule: Rule }[] {
  return policies.flatMap((policy) =>
    policy.rules.filter((rule) => covers(rule.tool, tool)).map((rule) => ({ policy, rule })),
  );
}
