"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { RotateCw, Search, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { trpc } from "../data/trpc";
import { Button, ButtonLink, IconButton } from "../ui/button";
import { formatNumber } from "../ui/format";
import { PageHeader } from "../ui/page";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";
import { Table } from "../ui/table";
import { CallFilters, useCallFilter } from "./call-filters";
import { CallColumns, CallRow } from "./call-row";

export function CallsScreen(): ReactNode {
  const filter = useCallFilter();
  const filtered = Object.values(filter).some(Boolean);
  const search = useInfiniteQuery(
    trpc.calls.search.infiniteQueryOptions(filter, {
      getNextPageParam: ({ nextCursor }) => nextCursor,
      gcTime: 0,
      // Rows must not move under someone who is working through them.
      refetchOnWindowFocus: false,
    }),
  );
  const calls = search.data?.pages.flatMap(({ items }) => items);

  return (
    <>
      <PageHeader
        title="Calls"
        actions={
          <>
            {filtered && (
              <ButtonLink href="/calls" variant="ghost">
                Clear filters
              </ButtonLink>
            )}
            <IconButton icon={RotateCw} label="Search again" onClick={() => search.refetch()} />
          </>
        }
      >
        <span className="text-faint tabular-nums">
          {calls && `${formatNumber(calls.length)}${search.hasNextPage ? "+" : ""}`}
        </span>
      </PageHeader>
      <CallFilters filter={filter} />
      {!calls && (search.error ? <ErrorState error={search.error} onRetry={search.refetch} /> : <SkeletonRows />)}
      {calls?.length === 0 &&
        (filtered ? (
          <EmptyState icon={SearchX} title="No call matches">
            Only calls that were sent are here. Text matches in part, and a number must match whole.
          </EmptyState>
        ) : (
          <EmptyState icon={Search} title="No call has been sent yet">
            Every call that reaches a tool is listed here, across all runs, with who approved it.
          </EmptyState>
        ))}
      {calls && calls.length > 0 && (
        <Table label="Calls" head={<CallColumns />}>
          {calls.map((call) => (
            <CallRow key={call.id} call={call} sought={filter.value} />
          ))}
        </Table>
      )}
      {search.hasNextPage && (
        <Button className="m-4 self-center" busy={search.isFetchingNextPage} onClick={() => search.fetchNextPage()}>
          Show older
        </Button>
      )}
    </>
  );
}
