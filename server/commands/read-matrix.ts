import type { Agent } from "@/server/contract/agent";
import type { Holder, Matrix } from "@/server/contract/capabilities";
import { holdKey } from "@/server/contract/holds";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { measure } from "@/server/rules/agent-tests";
import { takesTasks } from "@/server/rules/agents";
import { gapsAmong } from "@/server/rules/gaps";
import { rounded } from "@/server/rules/monitors";
import { thresholdsNamed } from "@/server/rules/registry";
import { needsReview, trustScore } from "@/server/rules/trust";
import { latestTrials } from "@/server/store/agent-tests";
import { recentDemand, templateDemand } from "@/server/store/demand";
import { listHolds } from "@/server/store/holds";
import { currentRegistry } from "@/server/store/registry";
import { trustRecords } from "@/server/store/trust";

export async function readMatrix(): Promise<Matrix> {
  const registry = await currentRegistry();
  const settings = thresholdsNamed(registry, DEFAULT_THRESHOLDS.name).trust;
  const agents = [...registry.agents.values()].filter(takesTasks);
  const names = agents.map(({ name }) => name);
  const [records, trials, holds, runs, templates] = await Promise.all([
    trustRecords(names),
    latestTrials(names),
    listHolds(),
    recentDemand(),
    templateDemand(),
  ]);
  const now = Date.now();

  function standingOf({ name, enabled }: Agent): Holder["standing"] {
    if (!enabled) return "disabled";
    return holds.some((hold) => holdKey(hold) === holdKey({ scope: "agent", name })) ? "quarantined" : "ready";
  }

  const holders = new Map<string, Holder[]>();
  for (const agent of agents) {
    const measurements = new Map(measure(agent, trials).map(({ results: _, ...rest }) => [rest.capability, rest]));
    const standing = standingOf(agent);
    for (const { name: capability, testCoverage, tests = [] } of agent.capabilities) {
      const record = records.get(agent.name)?.get(capability);
      const trust = { capability, score: rounded(trustScore(record, settings, now)), samples: record?.samples ?? 0 };
      const holder: Holder = {
        agent: agent.name,
        scripted: agent.scripted,
        standing: standing === "ready" && needsReview(record, settings, now) ? "distrusted" : standing,
        trust: settings.enabled ? trust : null,
        declared: testCoverage ?? null,
        tests: tests.length,
        measured: measurements.get(capability) ?? null,
      };
      holders.set(capability, [...(holders.get(capability) ?? []), holder]);
    }
  }

  const handedTo = agents.flatMap(({ delegatesTo }) => delegatesTo);
  const capabilities = [...new Set([...holders.keys(), ...handedTo, ...templates.keys(), ...runs.keys()])].sort();
  return {
    items: capabilities.map((name) => ({
      name,
      holders: holders.get(name) ?? [],
      demand: {
        agents: agents.filter(({ delegatesTo }) => delegatesTo.includes(name)).map((agent) => agent.name),
        templates: templates.get(name) ?? [],
        runs: runs.get(name) ?? 0,
      },
      gaps: gapsAmong(holders.get(name) ?? []),
    })),
    generalists: agents.filter((agent) => agent.generalist && standingOf(agent) === "ready").map(({ name }) => name),
  };
}
