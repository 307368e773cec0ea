import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Checklist, Present, Range, Trends } from "@/server/contract/dashboard";
import type { Topic } from "@/server/contract/live";
import { refresh, socket } from "../data/live";
import { throttle } from "../data/throttle";
import { trpc } from "../data/trpc";

type Feed = { queryKey: readonly unknown[]; topics: Topic[]; restMs: number };

const PRESENT: Feed = {
  queryKey: trpc.dashboard.now.pathKey(),
  topics: ["runs", "inbox", "holds", "deliveries", "registry"],
  restMs: 2000,
};
const TRENDS: Feed = { queryKey: trpc.dashboard.trends.pathKey(), topics: ["runs", "inbox"], restMs: 5000 };
const CHECKLIST: Feed = {
  queryKey: trpc.dashboard.checklist.pathKey(),
  topics: ["runs", "inbox", "registry"],
  restMs: 5000,
};

function useFeed({ queryKey, topics, restMs }: Feed): void {
  useEffect(() => {
    const reads = throttle(() => refresh(queryKey), restMs);
    function onChanged(changed: Topic[]): void {
      // A hidden tab reads again when it is shown.
      if (!document.hidden && changed.some((topic) => topics.includes(topic))) reads.request();
    }
    socket.on("changed", onChanged);
    return () => {
      socket.off("changed", onChanged);
      reads.stop();
    };
  }, [queryKey, topics, restMs]);
}

/** Also read by the clock, because a replica that dies announces nothing. */
export function usePresent(): UseQueryResult<Present, unknown> {
  useFeed(PRESENT);
  return useQuery({ ...trpc.dashboard.now.queryOptions(), refetchInterval: 15_000 });
}

export function useTrends(range: Range): UseQueryResult<Trends, unknown> {
  useFeed(TRENDS);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return useQuery({
    ...trpc.dashboard.trends.queryOptions({ range, timeZone }),
    placeholderData: keepPreviousData,
    refetchInterval: 60_000,
  });
}

export function useChecklist(): Checklist | undefined {
  useFeed(CHECKLIST);
  return useQuery(trpc.dashboard.checklist.queryOptions()).data;
}
