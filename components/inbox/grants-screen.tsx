"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { CircleSlash, TicketCheck, TimerOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "@/components/ui/link";
import type { Grant } from "@/server/contract/grants";
import { refresh } from "../data/live";
import { useCan } from "../data/session";
import { api, trpc } from "../data/trpc";
import { useUrlChoice } from "../data/url-state";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Confirm } from "../ui/confirm";
import { PageHeader } from "../ui/page";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";
import { Segmented } from "../ui/tabs";
import { Untrusted } from "../ui/text";
import { RelativeTime, useNow } from "../ui/time";
import { Countdown } from "./countdown";
import { describeGrant } from "./grant-words";

const VIEWS = [
  { value: "active", label: "In force" },
  { value: "all", label: "All" },
] as const;

function GrantRow({ grant, onRevoke }: { grant: Grant; onRevoke: () => void }): ReactNode {
  const expired = useNow(5000) >= Date.parse(grant.expiresAt);
  const mayRevoke = useCan("decide") && !expired && !grant.revokedAt;
  return (
    <li className="flex items-center gap-4 border-b px-4 py-3 md:px-6">
      <div className="wrap-anywhere flex min-w-0 flex-1 flex-col gap-1">
        <p className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium font-mono">{grant.tool}</span>
          {grant.revokedAt ? (
            <Badge icon={CircleSlash}>Revoked</Badge>
          ) : expired ? (
            <Badge icon={TimerOff}>Expired</Badge>
          ) : (
            <Badge tone="good" icon={TicketCheck}>
              <Countdown to={grant.expiresAt} /> left
            </Badge>
          )}
        </p>
        <p>
          <Untrusted text={describeGrant(grant)} kind="value" />.
        </p>
        <p className="text-muted text-xs">
          Allowed by <Untrusted text={grant.createdBy.name} /> <RelativeTime at={grant.createdAt} />, in{" "}
          <Link href={`/runs/${grant.runId}`} className="link">
            this run
          </Link>
          .{" "}
          {grant.revokedBy && grant.revokedAt && (
            <>
              Revoked by <Untrusted text={grant.revokedBy.name} /> <RelativeTime at={grant.revokedAt} />.
            </>
          )}
        </p>
      </div>
      {mayRevoke && (
        <Button size="sm" onClick={onRevoke}>
          Revoke
        </Button>
      )}
    </li>
  );
}

export function GrantsScreen(): ReactNode {
  const [view, setView] = useUrlChoice("view", ["active", "all"]);
  const [revoking, setRevoking] = useState<Grant>();
  const list = useInfiniteQuery(
    trpc.grants.list.infiniteQueryOptions(
      { active: view === "active" || undefined },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  const grants = list.data?.pages.flatMap(({ items }) => items);
  return (
    <>
      <PageHeader title="Grants">
        <Segmented label="Grants" value={view} options={VIEWS} onChange={setView} />
      </PageHeader>
      {Boolean(grants?.length) && (
        <p className="border-b px-4 py-2 text-muted text-xs md:px-6">
          A grant never beats a block or a limit, and stops applying if the policy that it answers is changed.
        </p>
      )}
      {!grants && (list.error ? <ErrorState error={list.error} onRetry={list.refetch} /> : <SkeletonRows />)}
      {grants?.length === 0 && (
        <EmptyState icon={TicketCheck} title={view === "active" ? "No grant is in force" : "No grants yet"}>
          Tick “Allow this again” when you approve a call, and the same agent may repeat it for a while without asking.
        </EmptyState>
      )}
      <ul aria-label="Grants" className="empty:hidden">
        {grants?.map((grant) => (
          <GrantRow key={grant.id} grant={grant} onRevoke={() => setRevoking(grant)} />
        ))}
      </ul>
      {list.hasNextPage && (
        <Button className="m-4 self-center" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          Show older
        </Button>
      )}
      {revoking && (
        <Confirm
          title="Revoke this grant?"
          description={`From now on, these calls by ${revoking.agent} to ${revoking.tool} wait for a person again.`}
          action="Revoke grant"
          onConfirm={() => api.grants.revoke.mutate({ id: revoking.id }).then(() => refresh(trpc.grants.pathKey()))}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </>
  );
}
