import { type ReactNode, useState } from "react";
import type { Run } from "@/server/contract/runs";
import type { Intervention } from "@/server/contract/supervision";
import { WorkerName } from "../patterns/worker-name";
import { Section } from "../ui/card";
import { formatDuration, formatExactTime, plural } from "../ui/format";
import { Pager } from "../ui/pager";
import { REASON_WORDS } from "../ui/reasons";
import { Status } from "../ui/status";
import { DelegationLink } from "./delegation-link";
import { InterventionResult } from "./intervention-result";
import { formatMeasure, observedAgainstThreshold } from "./measure";

const PAGE = 25;

function afterwards({ reason, observedAfter, tokens }: Intervention): string {
  const number = observedAfter !== null && `then ${formatMeasure(reason, observedAfter)}`;
  return [number, tokens !== null && `took ${plural(tokens, "token")}`].filter(Boolean).join(", ");
}

function Row({ intervention, run }: { intervention: Intervention; run: Run }): ReactNode {
  const { delegationId, agent, reason, message, action, at } = intervention;
  const scripted = run.agents.some(({ name, scripted }) => name === agent && scripted);
  return (
    <li className="grid grid-cols-2 items-center gap-x-3 gap-y-0.5 px-3 py-2 tabular-nums lg:grid-cols-[3.5rem_minmax(0,1fr)_minmax(0,1fr)_8.5rem_minmax(0,1.2fr)]">
      <time
        dateTime={at}
        title={formatExactTime(at)}
        className="text-faint max-lg:col-start-2 max-lg:row-start-1 max-lg:text-right"
      >
        +{formatDuration(Date.parse(at) - Date.parse(run.createdAt))}
      </time>
      <DelegationLink id={delegationId} className="flex min-w-0 font-medium hover:underline">
        <WorkerName name={agent} scripted={scripted} />
      </DelegationLink>
      <span title={message} className="max-lg:col-span-2">
        {REASON_WORDS[reason]} <span className="ml-1 text-muted text-xs">{observedAgainstThreshold(intervention)}</span>
      </span>
      <span className="flex max-lg:self-start">
        <Status of="action" value={action} plain />
      </span>
      <span className="flex flex-wrap items-center gap-x-2 max-lg:justify-end">
        <InterventionResult intervention={intervention} />
        <span className="text-muted text-xs empty:hidden">{afterwards(intervention)}</span>
      </span>
    </li>
  );
}

export function InterventionList({ run }: { run: Run }): ReactNode {
  const [page, setPage] = useState(0);
  const { interventions } = run;
  if (interventions.length === 0) return null;
  return (
    <Section
      title="Interventions"
      actions={
        <Pager label="Pages of interventions" page={page} size={PAGE} total={interventions.length} onChange={setPage} />
      }
    >
      <ol aria-label="Interventions" className="divide-y rounded-lg border">
        {interventions.slice(page * PAGE, (page + 1) * PAGE).map((intervention) => (
          <Row key={intervention.id} intervention={intervention} run={run} />
        ))}
      </ol>
    </Section>
  );
}
