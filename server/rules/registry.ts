import type { Agent } from "@/server/contract/agent";
import type { Policy } from "@/server/contract/policy";
import type { Resource, ResourceKind, ResourceOf, Versioned } from "@/server/contract/resources";
import type { Tool } from "@/server/contract/tool";

/** Everything that was registered at one moment. */
export type Registry = {
  revision: number;
  agents: ReadonlyMap<string, Versioned<Agent>>;
  tools: ReadonlyMap<string, Versioned<Tool>>;
  policies: ReadonlyMap<string, Versioned<Policy>>;
};

export function buildRegistry(revision: number, resources: Versioned<Resource>[]): Registry {
  function byName<Kind extends ResourceKind>(kind: Kind): Map<string, Versioned<ResourceOf<Kind>>> {
    const ofKind = resources.filter((resource) => resource.kind === kind) as Versioned<ResourceOf<Kind>>[];
    return new Map(ofKind.map((resource) => [resource.name, resource]));
  }
  return { revision, agents: byName("Agent"), tools: byName("Tool"), policies: byName("Policy") };
}
