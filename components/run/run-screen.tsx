"use client";

import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "@/server/contract/runs";
import { statusOf } from "../data/errors";
import { trpc } from "../data/trpc";
import { ButtonLink } from "../ui/button";
import { shortId } from "../ui/format";
import { LongText } from "../ui/long-text";
import { PageHeader } from "../ui/page";
import { EmptyState, ErrorState, Skeleton, SkeletonRows } from "../ui/states";
import { Status } from "../ui/status";
import { CancelRun } from "./cancel-run";
import { EventLog } from "./event-log";
import { JumpButton } from "./jump-button";
import { RunEnding } from "./run-ending";
import { RunFacts } from "./run-facts";
import { Transcript } from "./transcript";
import { useRunFeed } from "./use-run-feed";

function Unloaded({ error, onRetry }: { error: unknown; onRetry: () => void }): ReactNode {
  if (!error) return <SkeletonRows />;
  const status = statusOf(error);
  if (status !== 404 && status !== 400) return <ErrorState error={error} onRetry={onRetry} />;
  return (
    <EmptyState
      icon={SearchX}
      title="There is no such run"
      actions={<ButtonLink href="/runs">Go to runs</ButtonLink>}
    />
  );
}

export function RunScreen({ id }: { id: string }): ReactNode {
  const { data: run, error, refetch } = useQuery(trpc.runs.get.queryOptions({ id }));
  const feed = useRunFeed(run?.id ?? id, run !== undefined);
  return (
    <>
      <PageHeader
        title={<span className="font-mono">{shortId(id)}</span>}
        parent={{ label: "Runs", href: "/runs" }}
        actions={
          run && (
            <>
              <JumpButton status={run.status} />
              {!hasEnded(run.status) && <CancelRun id={id} />}
            </>
          )
        }
      >
        <span role="status" aria-label="Run status" className="flex">
          {run && <Status of="run" value={run.status} />}
        </span>
      </PageHeader>
      {run ? (
        <div className="grid flex-1 max-xl:content-start xl:grid-cols-[minmax(0,1fr)_19rem]">
          <div className="mx-auto flex w-full min-w-0 max-w-4xl flex-col gap-6 p-4 md:p-6">
            <section
              aria-label="Task"
              className={run.task.length > 160 ? "text-base" : "font-semibold text-lg tracking-tight"}
            >
              <LongText text={run.task} />
            </section>
            {feed.events.length === 0 && <Skeleton className="h-40" />}
            {run.delegations.map((delegation) => {
              const own = feed.delegations.get(delegation.id);
              return own && <Transcript key={delegation.id} delegation={delegation} feed={own} />;
            })}
            <RunEnding run={run} events={feed.events} />
            <div data-run-end>
              <EventLog events={feed.events} />
            </div>
          </div>
          <aside aria-label="About this run" className="max-xl:border-t xl:border-l">
            <div className="sticky top-12 p-4 md:p-6">
              <RunFacts run={run} />
            </div>
          </aside>
        </div>
      ) : (
        <Unloaded error={error} onRetry={refetch} />
      )}
    </>
  );
}
