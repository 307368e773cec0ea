"use client";

import { Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkers } from "../data/agents";
import { useCan } from "../data/session";
import { PageBody, PageHeader } from "../ui/page";
import { EmptyState, ErrorState, Skeleton } from "../ui/states";
import { GetStarted } from "./get-started";
import { LinkedForm } from "./linked-form";
import { SampleRuns } from "./sample-runs";
import { Templates } from "./templates";

function Launcher(): ReactNode {
  const agents = useWorkers();
  if (!agents.data)
    return agents.error ? <ErrorState error={agents.error} onRetry={agents.refetch} /> : <Skeleton className="h-72" />;
  if (agents.data.length === 0) return <GetStarted />;
  return (
    <>
      <LinkedForm />
      <Templates />
      <SampleRuns />
    </>
  );
}

export function LaunchScreen(): ReactNode {
  const canOperate = useCan("operate");
  return (
    <>
      <PageHeader title="New run" parent={{ label: "Runs", href: "/runs" }} />
      <PageBody narrow>
        {canOperate ? (
          <Launcher />
        ) : (
          <EmptyState icon={Lock} title="Only operators and admins start runs">
            An admin can change your role.
          </EmptyState>
        )}
      </PageBody>
    </>
  );
}
