import { type Agent, type Capability, COMPLEXITIES } from "@/server/contract/agent";
import type { Need } from "@/server/contract/routing";

export type Fit = { holder: boolean; domain: boolean; complexity: boolean; fit: number };

const NO_FIT: Fit = { holder: false, domain: false, complexity: false, fit: 0 };

function fitOfCapability(need: Need, capability: Capability): Fit {
  const holder = capability.name === need.capability;
  const domain = capability.domains.some((name) => name.toLowerCase() === need.domain?.toLowerCase());
  const complexity =
    need.complexity !== null && COMPLEXITIES.indexOf(capability.complexity) >= COMPLEXITIES.indexOf(need.complexity);
  return { holder, domain, complexity, fit: ((holder ? 10 : 0) + (domain ? 5 : 0) + (complexity ? 3 : 0)) / 10 };
}

/** That of the agent's best capability. A holder has at least 1.0 and any other at most 0.8, so holders come first. */
export function fitOf(need: Need, agent: Agent): Fit {
  return agent.capabilities
    .map((capability) => fitOfCapability(need, capability))
    .reduce((best, next) => (next.fit > best.fit ? next : best), NO_FIT);
}
