import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { everyPage } from "../registry/queries";
import { api, trpc } from "./trpc";

type ListedAgent = Awaited<ReturnType<typeof api.agents.get.query>>;

/** Keyed under the registry's queries, so that it is refreshed with them. */
const EVERY_AGENT = {
  queryKey: [...trpc.resources.pathKey(), "every agent"],
  queryFn: (): Promise<ListedAgent[]> => everyPage((page) => api.agents.list.query(page)),
};

export function useAgents(): UseQueryResult<ListedAgent[]> {
  return useQuery(EVERY_AGENT);
}

function workersOf(agents: ListedAgent[]): ListedAgent[] {
  return agents.filter(({ enabled, connector }) => enabled && connector.type !== "external");
}

/** The agents that can be given a task. One that runs elsewhere starts its own. */
export function useWorkers(): UseQueryResult<ListedAgent[]> {
  return useQuery({ ...EVERY_AGENT, select: workersOf });
}
