"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Resource, Versioned } from "@/server/contract/resources";
import { type JsonObject, sameJson } from "@/server/contract/values";
import { trpc } from "../data/trpc";
import { Button } from "../ui/button";
import { Card } from "../ui/card";
import { ErrorState, SkeletonRows } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { Changes } from "./changes";
import { specOf } from "./draft";
import { RollBack } from "./roll-back";

type HistoryProps = { current: Versioned<Resource>; onRestore?: (spec: JsonObject) => void };

export function History({ current, onRestore }: HistoryProps): ReactNode {
  const { kind, name } = current;
  const [target, setTarget] = useState<Versioned<Resource>>();
  const history = useInfiniteQuery(
    trpc.resources.history.infiniteQueryOptions({ kind, name }, { getNextPageParam: (page) => page.nextCursor }),
  );
  if (!history.data)
    return history.error ? <ErrorState error={history.error} onRetry={history.refetch} /> : <SkeletonRows />;
  const entries = history.data.pages.flatMap((page) => page.items);
  return (
    <Card className="divide-y">
      {entries.map(({ version, resource, updatedAt, updatedBy }, index) => {
        const earlier = entries[index + 1]?.resource;
        const created = version === 1 || earlier === null;
        return (
          <article key={version} aria-label={`Version ${version}`} className="flex flex-col gap-2 px-4 py-3">
            <div className="flex min-h-7 flex-wrap items-center gap-x-3">
              <h2 className="font-medium">Version {version}</h2>
              <p className="min-w-48 flex-1 text-muted">
                {resource ? (created ? "Created" : "Changed") : "Deleted"} by {updatedBy.name},{" "}
                <RelativeTime at={updatedAt} />
              </p>
              {onRestore && resource && !sameJson(specOf(resource), specOf(current)) && (
                <div className="flex gap-2">
                  <Button size="sm" variant="ghost" onClick={() => onRestore(specOf(resource))}>
                    Edit from here
                  </Button>
                  <Button size="sm" onClick={() => setTarget({ ...resource, version, updatedAt, updatedBy })}>
                    Roll back
                  </Button>
                </div>
              )}
            </div>
            {resource && earlier && <Changes before={specOf(earlier)} after={specOf(resource)} />}
          </article>
        );
      })}
      {history.hasNextPage && (
        <div className="p-3">
          <Button busy={history.isFetchingNextPage} onClick={() => history.fetchNextPage()}>
            Show older versions
          </Button>
        </div>
      )}
      {target && <RollBack current={current} to={target} onClose={() => setTarget(undefined)} />}
    </Card>
  );
}
