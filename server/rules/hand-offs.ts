import type { Thresholds } from "@/server/contract/thresholds";
import type { Breach } from "./monitors";
import { holdersOf, type Registry } from "./registry";

/** Why the last agent of `chain` may not hand work on for this capability, or null when it may. */
export function handOffBreach(
  capability: string,
  chain: string[],
  registry: Registry,
  { maxDepth }: Thresholds,
): Breach | null {
  const holders = holdersOf(registry, capability);
  const [holder] = holders;
  if (holder && holders.every((name) => chain.includes(name))) {
    const message = `Handing on "${capability}" would go round in a circle: ${[...chain, holder].join(" → ")}.`;
    return { reason: "cycle", observed: null, threshold: null, message };
  }
  if (chain.length <= maxDepth) return null;
  const message = `Work would be handed on ${chain.length} times in a row; the limit is ${maxDepth}.`;
  return { reason: "depth_exceeded", observed: chain.length, threshold: maxDepth, message };
}
