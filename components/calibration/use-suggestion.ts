import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ApplyRequest } from "@/server/contract/apply";
import type { Calibration } from "@/server/contract/calibration";
import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { api } from "../data/trpc";
import { specOf } from "../registry/draft";
import type { Stored } from "../registry/queries";

/** `save` stores the draft and has the agent work under it. */
export type Suggestion = Calibration & { save: ApplyRequest };

/** Versions are read before the draft is made, so that saving it cannot undo an edit that it never saw. */
async function suggest(name: string): Promise<Suggestion> {
  const agent = (await api.resources.get.query({ kind: "Agent", name })) as Stored<"Agent">;
  const own =
    agent.thresholds && agent.thresholds !== DEFAULT_THRESHOLDS.name
      ? await api.resources.get.query({ kind: "Thresholds", name: agent.thresholds })
      : null;
  const calibration = await api.agents.calibrate.mutate({ name });
  const { resource } = calibration;
  return {
    ...calibration,
    save: {
      resources: [resource, { ...specOf(agent), thresholds: resource.name }],
      expect: [
        { kind: "Thresholds", name: resource.name, version: own?.name === resource.name ? own.version : null },
        { kind: "Agent", name, version: agent.version },
      ],
    },
  };
}

/** It holds still while it is read, and is made afresh each time that it is asked for. */
export function useSuggestion(agent: string): UseQueryResult<Suggestion> {
  return useQuery({ queryKey: ["suggestion", agent], queryFn: () => suggest(agent), staleTime: "static", gcTime: 0 });
}
