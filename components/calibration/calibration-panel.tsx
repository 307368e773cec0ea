"use client";

import { useMutation } from "@tanstack/react-query";
import { Play, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";
import type { Agent } from "@/server/contract/agent";
import type { Calibration } from "@/server/contract/calibration";
import type { Thresholds } from "@/server/contract/thresholds";
import { BacktestResult } from "../backtest/backtest-result";
import { useBacktest } from "../backtest/use-backtest";
import { statusOf } from "../data/errors";
import { api } from "../data/trpc";
import { refreshRegistry } from "../registry/queries";
import { AgentName } from "../ui/badge";
import { Button, ButtonLink } from "../ui/button";
import { Section } from "../ui/card";
import { SidePanel } from "../ui/dialog";
import { plural } from "../ui/format";
import { EmptyState, ErrorNotice, ErrorState, Notice, Skeleton } from "../ui/states";
import { SpreadList } from "./spread-list";
import { type Suggestion, useSuggestion } from "./use-suggestion";

function DraftBacktest({ draft, agent }: { draft: Thresholds; agent: string }): ReactNode {
  const { backtest, isBusy, error, start } = useBacktest();
  useEffect(() => start({ draft, agent }), [start, draft, agent]);
  return (
    <Section title="Backtest" description="What the draft would have changed on all its recorded work, good and bad.">
      <ErrorNotice error={error} />
      {backtest ? (
        <BacktestResult backtest={backtest} isBusy={isBusy} noun="task" />
      ) : (
        !error && <Skeleton className="h-10" />
      )}
    </Section>
  );
}

function Evidence({ agent, calibration }: { agent: Agent; calibration: Calibration }): ReactNode {
  const { runs, runsToTighten, basedOn, limits } = calibration.evidence;
  if (runs === 0) {
    const launch = agent.enabled && agent.connector.type !== "external" && (
      <ButtonLink href={`/launch?agent=${agent.name}`} icon={Play}>
        Launch a task
      </ButtonLink>
    );
    return (
      <EmptyState icon={SlidersHorizontal} title="No good runs yet" actions={launch}>
        Thresholds are drafted from work that succeeded, or that a person marked as good. Give it some real tasks first.
      </EmptyState>
    );
  }
  return (
    <>
      {runs < runsToTighten && (
        <Notice tone="info" title="Too few runs to tighten a limit">
          With fewer than {runsToTighten} good runs, a limit is only ever loosened.
        </Notice>
      )}
      <Section
        title={`From ${plural(runs, "good run")}`}
        description={`How close each run came to the limits of the thresholds "${basedOn}".`}
      >
        <SpreadList spreads={limits} />
      </Section>
      <DraftBacktest draft={calibration.resource} agent={agent.name} />
    </>
  );
}

export function CalibrationPanel({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const { data: suggestion, error, isFetching, refetch } = useSuggestion(agent.name);
  const save = useMutation({
    mutationFn: (chosen: Suggestion) => api.resources.save.mutate(chosen.save),
    async onSuccess(_result, { resource }) {
      await refreshRegistry();
      toast.success(`${agent.name} now works under the set ${resource.name}`);
      onClose();
    },
  });
  const footer = suggestion && suggestion.evidence.runs > 0 && (
    <>
      <div className="w-full empty:hidden">
        <ErrorNotice error={save.error} />
      </div>
      <p className="wrap-anywhere min-w-48 flex-1 self-center text-muted">
        {suggestion.resource.name === suggestion.evidence.basedOn ? "Updates" : "Makes"} the set{" "}
        <span className="font-medium text-ink">{suggestion.resource.name}</span>, for this agent from its next run.
      </p>
      {statusOf(save.error) === 409 ? (
        <Button variant="primary" busy={isFetching} onClick={() => refetch().then(save.reset)}>
          Suggest again
        </Button>
      ) : (
        <Button variant="primary" busy={save.isPending} onClick={() => save.mutate(suggestion)}>
          Save thresholds
        </Button>
      )}
    </>
  );
  return (
    <SidePanel
      open
      wide
      onClose={onClose}
      title="Suggested thresholds"
      description={<AgentName name={agent.name} scripted={agent.scripted} />}
      footer={footer}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it may hold no control, and must still scroll by keyboard */}
      <div tabIndex={0} className="flex flex-col gap-5 outline-none">
        {error ? (
          <ErrorState error={error} onRetry={refetch} />
        ) : suggestion ? (
          <Evidence agent={agent} calibration={suggestion} />
        ) : (
          <Skeleton className="h-96" />
        )}
      </div>
    </SidePanel>
  );
}
