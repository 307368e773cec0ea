import type { Agent } from "@/server/contract/agent";
import type { Versioned } from "@/server/contract/resources";
import type { Registry } from "./registry";

type Wanted = { agent: string | null; capability: string | null };

export function chooseAgent({ agents }: Registry, { agent, capability }: Wanted): Versioned<Agent> | undefined {
  if (agent) return agents.get(agent);
  const all = [...agents.values()];
  const holder = all.find(({ capabilities }) => capabilities.some(({ name }) => name === capability));
  return holder ?? all.find(({ generalist }) => generalist) ?? (capability ? undefined : all[0]);
}
