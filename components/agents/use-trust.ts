import {
  type InfiniteData,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from "@tanstack/react-query";
import type { Agent } from "@/server/contract/agent";
import type { Trust, TrustChange } from "@/server/contract/supervision";
import { DEFAULT_THRESHOLDS, type TrustSettings } from "@/server/contract/thresholds";
import type { Page } from "@/server/contract/values";
import { refresh } from "../data/live";
import { api, trpc } from "../data/trpc";
import { everyPage, useResources } from "../registry/queries";

const CHANGES_A_PAGE = 100;

/** Trust moves when runs do, so it is refreshed with them. */
function trustKey(...parts: unknown[]): unknown[] {
  return [...trpc.runs.list.pathKey(), "trust", ...parts];
}

export function useEveryTrust(): UseQueryResult<Map<string, Trust[]>> {
  return useQuery({
    queryKey: trustKey("every"),
    queryFn: async () => {
      const agents = await everyPage((page) => api.agents.list.query(page));
      return new Map(agents.map(({ name, trust }) => [name, trust]));
    },
  });
}

export function useTrust(name: string, version: number): UseQueryResult<Trust[]> {
  return useQuery({
    queryKey: trustKey("scores", name, version),
    queryFn: async () => (await api.agents.get.query({ name })).trust,
  });
}

export function useTrustChanges(name: string): UseInfiniteQueryResult<InfiniteData<Page<TrustChange>>> {
  return useInfiniteQuery({
    queryKey: trustKey("changes", name),
    queryFn: ({ pageParam }) => api.agents.trustChanges.query({ name, limit: CHANGES_A_PAGE, cursor: pageParam }),
    initialPageParam: null as string | null,
    getNextPageParam: (page) => page.nextCursor,
  });
}

export async function resetTrust(name: string, reason: string): Promise<void> {
  await api.agents.resetTrust.mutate({ name, reason });
  await refresh(trustKey());
}

export function thresholdsOf(agent: Agent): string {
  return agent.thresholds ?? DEFAULT_THRESHOLDS.name;
}

/** The server reckons the scores that it lists by the agent's own set, so the review line comes from that too. */
export function useTrustSettings(agent: Agent): TrustSettings | undefined {
  return useResources("Thresholds").data?.find(({ name }) => name === thresholdsOf(agent))?.trust;
}

export function delegationHref({ runId, delegationId }: TrustChange): string {
  return `/runs/${runId}?delegation=${delegationId}`;
}
