import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { Agent } from "@/server/contract/agent";
import { LIMITS } from "@/server/contract/limits";
import { api, trpc } from "./trpc";

async function listEveryAgent(): Promise<Agent[]> {
  const agents: Agent[] = [];
  let cursor: string | null = null;
  do {
    const page: { items: Agent[]; nextCursor: string | null } = await api.agents.list.query({
      limit: LIMITS.pageSize,
      cursor,
    });
    agents.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return agents;
}

/** Every agent, for pickers. Keyed under the registry's queries, so that it is refreshed with them. */
export function useAgents(): UseQueryResult<Agent[]> {
  return useQuery({ queryKey: [...trpc.resources.pathKey(), "every agent"], queryFn: listEveryAgent });
}
