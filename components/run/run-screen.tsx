"use client";

import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { hasEnded } from "@/server/contract/runs";
import { statusOf } from "../data/errors";
import { ButtonLink } from "../ui/button";
import { shortId } from "../ui/format";
import { PageHeader } from "../ui/page";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";
import { Status } from "../ui/status";
import { JumpButton } from "./jump-button";
import { RunBody } from "./run-body";
import { RunControls } from "./run-controls";
import { useLiveRun } from "./use-live-run";
import { useRunItems } from "./use-run-items";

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
  const { run, error, refetch } = useLiveRun(id);
  const { items, loading, error: itemsError } = useRunItems(id);
  return (
    <>
      <PageHeader
        title={<span className="font-mono">{shortId(id)}</span>}
        parent={{ label: "Runs", href: "/runs" }}
        actions={
          run && (
            <>
              <JumpButton openItem={items.find(({ status }) => status === "open")} />
              {!hasEnded(run.status) && <RunControls run={run} />}
            </>
          )
        }
      >
        <span role="status" aria-label="Run status" className="flex">
          {run && <Status of="run" value={run.status} />}
        </span>
      </PageHeader>
      {run && !loading ? (
        <RunBody run={run} items={items} error={itemsError} />
      ) : (
        <Unloaded error={error} onRetry={refetch} />
      )}
    </>
  );
}
