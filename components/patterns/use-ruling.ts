import { useQuery } from "@tanstack/react-query";
import type { Escalation } from "@/server/contract/escalations";
import type { RunRequest } from "@/server/contract/run-request";
import { api } from "../data/trpc";

export type Ruling = { about: "vote" } | { about: "undoing"; step: string; byAgent: boolean };

/** A ruling is a stage of its own, so while its item is open it is the run's last. */
async function readRuling(id: string): Promise<Ruling | null> {
  const stage = (await api.runs.progress.query({ id })).stages.at(-1);
  if (stage?.role !== "ruling") return null;
  const request = (await api.runs.get.query({ id, brief: true })).request as RunRequest;
  if (request.pattern !== "saga") return { about: "vote" };
  const step = request.steps.find(({ name }) => name === stage.name);
  return { about: "undoing", step: stage.name ?? "", byAgent: !step?.compensation?.tool };
}

/** What a pattern asks of a person in an open item: null if it asks nothing, undefined until that is known. */
export function useRuling({ id, runId, delegationId }: Escalation): {
  ruling: Ruling | null | undefined;
  error: unknown;
} {
  const { data, error } = useQuery({
    queryKey: ["ruling", id],
    queryFn: () => readRuling(runId),
    enabled: delegationId === null,
    staleTime: Infinity,
  });
  return { ruling: delegationId === null ? data : null, error };
}
