import { ShieldHalf } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { type Delegation, hasEnded, type Run } from "@/server/contract/runs";
import { AgentName } from "../ui/badge";
import { ErrorNotice, Skeleton } from "../ui/states";
import { Transcript } from "./transcript";
import { useDelegationFeed } from "./use-delegation-feed";

/** The calls of an agent that runs elsewhere. There is nothing to route, monitor or steer. Key it by the id. */
export function SessionView({ run, delegation }: { run: Run; delegation: Delegation }): ReactNode {
  const { feed, error } = useDelegationFeed(run.id, delegation.id);
  return (
    <section aria-label={`Calls of ${delegation.agent}`} className="flex flex-col gap-3">
      <div className="flex min-h-7 flex-wrap items-center gap-2">
        <span className="flex size-6 shrink-0 items-center justify-center rounded-md border bg-sunken text-muted">
          <ShieldHalf className="size-3.5" />
        </span>
        <h2 className="flex min-w-0 font-semibold">
          <Link prefetch={false} href={`/agents/${delegation.agent}`} className="flex min-w-0 hover:underline">
            <AgentName name={delegation.agent} scripted={delegation.scripted} />
          </Link>
        </h2>
        <span className="text-faint text-xs">It runs elsewhere. Watchbill sees only the calls that it asks about.</span>
      </div>
      <ErrorNotice error={error} />
      {feed.events.length > 0 ? <Transcript feed={feed} /> : !error && <Skeleton className="h-44" />}
      {!hasEnded(run.status) && (
        <p className="text-faint text-xs">The session is open until the agent closes it, or stays silent for long.</p>
      )}
    </section>
  );
}
