"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { messageOf } from "../data/errors";
import { refresh } from "../data/live";
import { api, trpc } from "../data/trpc";
import { refreshRegistry } from "../registry/queries";
import { Button, ButtonLink } from "../ui/button";
import { Card } from "../ui/card";
import { Confirm } from "../ui/confirm";
import { plural } from "../ui/format";
import { EmptyState, ErrorState, Skeleton } from "../ui/states";

async function refreshSamples(): Promise<void> {
  await Promise.all([refresh(trpc.samples.pathKey()), refreshRegistry()]);
}

async function removeSamples(): Promise<void> {
  const { removed, kept } = await api.samples.remove.mutate();
  await refreshSamples();
  const description =
    kept.length > 0 && `Kept, because you changed or use them: ${kept.map(({ name }) => name).join(", ")}`;
  toast(`Removed ${plural(removed.length, "resource")}`, { description });
}

export function LoadSamplesButton(): ReactNode {
  const load = useMutation(
    trpc.samples.load.mutationOptions({ onSuccess: refreshSamples, onError: (error) => toast.error(messageOf(error)) }),
  );
  return (
    <Button icon={ScrollText} busy={load.isPending} onClick={() => load.mutate()}>
      Load the sample team
    </Button>
  );
}

export function SampleTeam(): ReactNode {
  const status = useQuery(trpc.samples.status.queryOptions());
  const [removing, setRemoving] = useState(false);
  if (!status.data)
    return status.error ? <ErrorState error={status.error} onRetry={status.refetch} /> : <Skeleton className="h-64" />;
  const { loaded } = status.data;
  return (
    <Card>
      <EmptyState
        icon={ScrollText}
        title={loaded ? "The sample team is loaded" : "Try Watchbill without a model"}
        actions={
          loaded ? (
            <>
              <ButtonLink href="/launch" variant="primary">
                Run a sample
              </ButtonLink>
              <ButtonLink href="/agents">See its agents</ButtonLink>
              <Button variant="danger" onClick={() => setRemoving(true)}>
                Remove the sample team
              </Button>
            </>
          ) : (
            <LoadSamplesButton />
          )
        }
      >
        Scripted agents, a small shop's tools, a policy and short thresholds. They need no key and no network, and touch
        nothing real.
      </EmptyState>
      {removing && (
        <Confirm
          title="Remove the sample team?"
          description="Its runs stay in the record, and whatever you have changed or use is kept."
          action="Remove"
          onConfirm={removeSamples}
          onClose={() => setRemoving(false)}
        />
      )}
    </Card>
  );
}
