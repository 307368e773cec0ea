import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { LIMITS } from "@/server/contract/limits";
import { trpc } from "../data/trpc";

type RunItems = { items: Escalation[]; hasMore: boolean; loading: boolean; error: unknown };

/** A run's inbox items, oldest first: the newest page of them and, if there are more, the oldest that are open. */
export function useRunItems(runId: string): RunItems {
  const filter = { runId, limit: LIMITS.pageSize };
  const newest = useQuery(trpc.escalations.list.queryOptions(filter));
  const hasMore = Boolean(newest.data?.nextCursor);
  const open = useQuery(trpc.escalations.list.queryOptions({ ...filter, status: "open" }, { enabled: hasMore }));
  const items = useMemo(() => {
    const both = [...(open.data?.items ?? []), ...(newest.data?.items ?? [])];
    return [...new Map(both.map((item) => [item.id, item])).values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }, [newest.data, open.data]);
  return { items, hasMore, loading: !newest.isFetched, error: newest.error ?? open.error };
}
