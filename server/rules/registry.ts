import type { Agent } from "@/server/contract/agent";
import type { Notifier } from "@/server/contract/notifier";
import type { Policy } from "@/server/contract/policy";
import type { Resource, ResourceKind, ResourceOf, Versioned } from "@/server/contract/resources";
import { DEFAULT_THRESHOLDS, type Thresholds } from "@/server/contract/thresholds";
import type { Tool } from "@/server/contract/tool";
import { takesTasks } from "./agents";

/** Everything that was registered at one moment. */
export type Registry = {
  revision: number;
  agents: ReadonlyMap<string, Versioned<Agent>>;
  tools: ReadonlyMap<string, Versioned<Tool>>;
  policies: ReadonlyMap<string, Versioned<Policy>>;
  thresholds: ReadonlyMap<string, Versioned<Thresholds>>;
  notifiers: ReadonlyMap<string, Versioned<Notifier>>;
};

export function buildRegistry(revision: number, resources: Versioned<Resource>[]): Registry {
  function byName<Kind extends ResourceKind>(kind: Kind): Map<string, Versioned<ResourceOf<Kind>>> {
    const ofKind = resources.filter((resource) => resource.kind === kind) as Versioned<ResourceOf<Kind>>[];
    return new Map(ofKind.map((resource) => [resource.name, resource]));
  }
  return {
    revision,
    agents: byName("Agent"),
    tools: byName("Tool"),
    policies: byName("Policy"),
    thresholds: byName("Thresholds"),
    notifiers: byName("Notifier"),
  };
}

export function thresholdsNamed({ thresholds }: Registry, name?: string | null): Thresholds {
  return thresholds.get(name ?? "") ?? thresholds.get(DEFAULT_THRESHOLDS.name) ?? DEFAULT_THRESHOLDS;
}

/** The set that an agent works under, in a run that may have `named` one. */
export function thresholdsFor(registry: Registry, agent: string, named?: string | null): Thresholds {
  return thresholdsNamed(registry, named ?? registry.agents.get(agent)?.thresholds);
}

export function isDisabled({ agents }: Registry, name: string): boolean {
  return agents.get(name)?.enabled === false;
}

export function workersIn({ agents }: Registry): Versioned<Agent>[] {
  return [...agents.values()].filter((agent) => agent.enabled && takesTasks(agent));
}

export function holdersOf(registry: Registry, capability: string | undefined): string[] {
  const holders = workersIn(registry).filter(({ capabilities }) =>
    capabilities.some(({ name }) => name === capability),
  );
  return holders.map(({ name }) => name);
}

/** Who may get a task that names neither agent nor capability. Scripts must not catch real work by a shared word. */
export function agentsForOpenTasks(registry: Registry): Versioned<Agent>[] {
  const workers = workersIn(registry);
  const real = workers.filter(({ scripted }) => !scripted);
  return real.length > 0 ? real : workers;
}
