import { type ReactNode, useState } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { hasEnded, type Run } from "@/server/contract/runs";
import { useUrlState } from "../data/url-state";
import { LongText } from "../ui/long-text";
import { ErrorNotice, Notice } from "../ui/states";
import { DelegationsContext } from "./delegation-link";
import { DelegationList } from "./delegation-list";
import { firstChoice } from "./delegation-tree";
import { DelegationView } from "./delegation-view";
import { EventLog } from "./event-log";
import { InterventionList } from "./intervention-list";
import { ItemCard } from "./item-card";
import { PatternPicture } from "./pattern-picture";
import { RunEnding } from "./run-ending";
import { RunFacts } from "./run-facts";

const UNASSIGNED_SHOWN = 5;

/** Those still open come first. */
function unassignedOf(items: Escalation[]): Escalation[] {
  return items
    .filter(({ delegationId }) => delegationId === null)
    .sort((a, b) => Number(b.status === "open") - Number(a.status === "open"));
}

export function RunBody({ run, items, error }: { run: Run; items: Escalation[]; error: unknown }): ReactNode {
  const open = items.filter(({ status }) => status === "open");
  const unassigned = unassignedOf(items);

  // The first choice is kept, so that a redirect never swaps the transcript being read.
  const [pinnedId, pin] = useState<string>();
  const choice = pinnedId ?? firstChoice(run.delegations, open[0]?.delegationId);
  if (choice !== pinnedId) pin(choice);
  const [askedId] = useUrlState("delegation");
  const selected = run.delegations.find(({ id }) => id === askedId) ?? run.delegations.find(({ id }) => id === choice);

  return (
    <DelegationsContext value={run.delegations}>
      <div className="mx-auto flex w-full min-w-0 max-w-7xl flex-col gap-5 p-4 md:p-6">
        <div className="flex flex-col gap-2">
          <section
            aria-label="Task"
            className={run.task.length > 160 ? "text-base" : "font-semibold text-lg tracking-tight"}
          >
            <LongText text={run.task} />
          </section>
          <RunFacts run={run} />
        </div>
        <ErrorNotice error={error} />
        {unassigned.slice(0, UNASSIGNED_SHOWN).map((item) => (
          <ItemCard key={item.id} item={item} />
        ))}
        {unassigned.length > UNASSIGNED_SHOWN && (
          <Notice>This run has more items than these. They are all in the inbox.</Notice>
        )}
        <PatternPicture run={run} />
        {run.delegations.length > 0 ? (
          <DelegationList run={run} items={items} selectedId={selected?.id} />
        ) : (
          !hasEnded(run.status) && unassigned.length === 0 && <Notice>Working out which agent should take this.</Notice>
        )}
        {selected && (
          <DelegationView
            key={selected.id}
            run={run}
            delegation={selected}
            held={open.some(({ delegationId, call }) => delegationId === selected.id && !call)}
          />
        )}
        <div data-run-end className="flex flex-col gap-5">
          <RunEnding run={run} />
          <InterventionList run={run} />
          <EventLog run={run} />
        </div>
      </div>
    </DelegationsContext>
  );
}
