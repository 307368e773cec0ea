import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { refresh } from "../data/live";
import { useCan } from "../data/session";
import { api, trpc } from "../data/trpc";
import { ScriptedBadge } from "../ui/badge";
import { Button } from "../ui/button";
import { Section } from "../ui/card";
import { Confirm } from "../ui/confirm";
import { ErrorNotice, NotAllowed } from "../ui/states";
import { useStartRun } from "./use-start-run";

async function removeSamples(): Promise<void> {
  const { kept } = await api.samples.remove.mutate();
  toast("Sample team removed", {
    description: kept.length > 0 && `Kept, because you edited or use them: ${kept.map(({ name }) => name).join(", ")}`,
  });
  await refresh([]);
}

export function SampleRuns(): ReactNode {
  const samples = useQuery(trpc.samples.status.queryOptions()).data;
  const start = useStartRun();
  const [canOperate, canConfigure] = [useCan("operate"), useCan("configure")];
  const [removing, setRemoving] = useState(false);
  if (!samples?.loaded) return null;
  return (
    <Section
      title="Try the sample team"
      description="Scripted agents in a pretend shop. They need no key, and no money moves."
      actions={
        canConfigure && (
          <Button size="sm" variant="ghost" onClick={() => setRemoving(true)}>
            Remove the team
          </Button>
        )
      }
    >
      <ErrorNotice error={start.error} />
      <div className="grid gap-3 sm:grid-cols-2">
        {samples.runs.map(({ title, description, request }) => (
          <button
            key={title}
            type="button"
            disabled={!canOperate || start.isPending || start.isSuccess}
            onClick={() => start.mutate(request)}
            className="flex min-w-0 flex-col gap-1 rounded-lg border p-4 text-left enabled:hover:border-line-strong enabled:hover:bg-sunken"
          >
            <span className="flex items-center justify-between gap-2 font-medium">
              {title}
              <ScriptedBadge />
            </span>
            <span className="text-muted">{description}</span>
            <span className="mt-auto flex items-center gap-1.5 pt-2 font-medium text-xs">
              <Play className="size-3" />
              {request.task}
            </span>
          </button>
        ))}
      </div>
      {!canOperate && <NotAllowed>Only operators and admins start runs.</NotAllowed>}
      {removing && (
        <Confirm
          title="Remove the sample team?"
          description="Its agents, tools and policy go, except those that you have edited or use. Past runs stay, and you can load it again."
          action="Remove"
          onConfirm={removeSamples}
          onClose={() => setRemoving(false)}
        />
      )}
    </Section>
  );
}
