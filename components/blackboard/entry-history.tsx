import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Run } from "@/server/contract/runs";
import { trpc } from "../data/trpc";
import { Button } from "../ui/button";
import { SidePanel } from "../ui/dialog";
import { ErrorNotice, Skeleton } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { EntryValue, Writer } from "./entry-parts";

export function EntryHistory({ run, name, onClose }: { run: Run; name: string; onClose: () => void }): ReactNode {
  const history = useInfiniteQuery(
    trpc.blackboard.history.infiniteQueryOptions(
      { id: run.id, key: name },
      { getNextPageParam: (page) => page.nextCursor },
    ),
  );
  const versions = history.data?.pages.flatMap(({ items }) => items);
  return (
    <SidePanel open onClose={onClose} title={`History of ${name}`} description="Who wrote what, newest first.">
      <ErrorNotice error={history.error} />
      {history.isPending && <Skeleton className="h-24" />}
      {versions?.length === 0 && <p className="text-muted">Nobody has written this key.</p>}
      <ol aria-label="Versions" className="divide-y rounded-lg border empty:hidden">
        {versions?.map((entry) => (
          <li key={entry.version} className="flex flex-col gap-1 px-3 py-2">
            <div className="flex items-center gap-3 font-medium">
              <span className="text-faint tabular-nums">v{entry.version}</span>
              <Writer entry={entry} run={run} />
              <span className="ml-auto font-normal text-faint">
                <RelativeTime at={entry.at} />
              </span>
            </div>
            <EntryValue value={entry.value} />
          </li>
        ))}
      </ol>
      {history.hasNextPage && (
        <Button busy={history.isFetchingNextPage} onClick={() => history.fetchNextPage()}>
          Older versions
        </Button>
      )}
    </SidePanel>
  );
}
