import type { Agent } from "@/server/contract/agent";
import type { Trust } from "@/server/contract/supervision";
import { rounded } from "@/server/rules/monitors";
import { thresholdsFor } from "@/server/rules/registry";
import { trustScore } from "@/server/rules/trust";
import { currentRegistry } from "@/server/store/registry";
import { trustRecords } from "@/server/store/trust";

/** Adds each agent's trust, for the capabilities that it declares and any other that it has worked in. */
export async function withTrust<Spec extends Agent>(agents: Spec[]): Promise<(Spec & { trust: Trust[] })[]> {
  const registry = await currentRegistry();
  const allRecords = await trustRecords(agents.map(({ name }) => name));
  const now = Date.now();
  return agents.map((agent) => {
    const settings = thresholdsFor(registry, agent.name).trust;
    const records = allRecords.get(agent.name);
    const capabilities = new Set([...agent.capabilities.map(({ name }) => name), ...(records?.keys() ?? [])]);
    const trust = [...capabilities].map((capability) => {
      const record = records?.get(capability);
      return { capability, score: rounded(trustScore(record, settings, now)), samples: record?.samples ?? 0 };
    });
    return { ...agent, trust };
  });
}
