import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { CallSummary } from "@/server/contract/calls";
import { isUnsettled } from "@/server/contract/effects";
import { LIMITS } from "@/server/contract/limits";
import { api } from "../data/trpc";

const REFRESH_MS = 2000;

export type Effects = {
  /** Those that outlived their work come first, then the newest of the others. */
  calls: CallSummary[];
  hasMore: boolean;
  hasOutlived: boolean;
};

async function readEffects(id: string): Promise<Effects> {
  const [{ outlivedCalls }, sent] = await Promise.all([
    api.runs.get.query({ id, brief: true }),
    api.calls.search.query({ runId: id, withEffects: true, limit: LIMITS.pageSize }),
  ]);
  const others = sent.items.filter((call) => !outlivedCalls.some((outlived) => outlived.id === call.id));
  return {
    calls: [...outlivedCalls, ...others],
    hasMore: sent.nextCursor !== null,
    hasOutlived: outlivedCalls.length > 0,
  };
}

/** The calls with effects that a run has sent. They are read again for as long as any may still change. */
export function useRunEffects(runId: string): UseQueryResult<Effects> {
  return useQuery({
    queryKey: ["effects", runId],
    queryFn: () => readEffects(runId),
    refetchInterval: ({ state }) => (state.data?.calls.some(isUnsettled) ?? true) && REFRESH_MS,
    gcTime: 0,
  });
}
