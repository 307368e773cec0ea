"use client";

import { useQuery } from "@tanstack/react-query";
import { Download, Lock, RotateCw, SearchX, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AuditFilter } from "@/server/contract/audit";
import { refresh } from "../data/live";
import { useCan } from "../data/session";
import { trpc } from "../data/trpc";
import { setUrlState, useUrlState } from "../data/url-state";
import { Button, ButtonLink, IconButton } from "../ui/button";
import { PageHeader } from "../ui/page";
import { EmptyState, ErrorState, SkeletonRows } from "../ui/states";
import { AuditFilters, useAuditFilter } from "./audit-filters";
import { EntryPanel } from "./entry-panel";
import { EntryTable } from "./entry-table";
import { ExportDialog } from "./export-dialog";
import { VerifyDialog } from "./verify-dialog";

function Entries({ filter }: { filter: AuditFilter }): ReactNode {
  const [cursor] = useUrlState("cursor");
  const [chosen] = useUrlState("entry");
  // It is read again only when asked, so that no row moves while it is being read.
  const { data, error, refetch } = useQuery(
    trpc.audit.list.queryOptions({ ...filter, cursor }, { gcTime: 0, refetchOnWindowFocus: false }),
  );
  if (!data) return error ? <ErrorState error={error} onRetry={refetch} /> : <SkeletonRows />;
  if (data.items.length === 0) {
    return (
      <EmptyState
        icon={SearchX}
        title="No entry matches"
        actions={<ButtonLink href="/audit">Clear filters</ButtonLink>}
      >
        Verdicts, decisions and changes to the configuration are recorded here as they happen.
      </EmptyState>
    );
  }
  const selected = data.items.find(({ seq }) => String(seq) === chosen);
  return (
    <>
      <EntryTable entries={data.items} selected={selected} />
      <div className="flex justify-end gap-2 px-4 py-3 md:px-6">
        {cursor && <Button onClick={() => setUrlState({ cursor: null }, "push")}>Newest</Button>}
        {data.nextCursor && <Button onClick={() => setUrlState({ cursor: data.nextCursor }, "push")}>Older</Button>}
      </div>
      {selected && <EntryPanel entry={selected} />}
    </>
  );
}

export function AuditScreen(): ReactNode {
  const filter = useAuditFilter();
  const [open, setOpen] = useState<"verify" | "export" | null>(null);
  if (!useCan("configure")) {
    return (
      <>
        <PageHeader title="Audit" />
        <EmptyState icon={Lock} title="Only admins read the audit log">
          A run's own verdicts and decisions are on its page.
        </EmptyState>
      </>
    );
  }
  const actions = (
    <>
      <IconButton icon={RotateCw} label="Read again" onClick={() => refresh(trpc.audit.list.pathKey())} />
      <Button icon={Download} onClick={() => setOpen("export")}>
        Export
      </Button>
      <Button icon={ShieldCheck} variant="primary" onClick={() => setOpen("verify")}>
        Verify
      </Button>
    </>
  );
  return (
    <>
      <PageHeader title="Audit" actions={actions} />
      <AuditFilters filter={filter} />
      <Entries filter={filter} />
      {open === "verify" && <VerifyDialog onClose={() => setOpen(null)} />}
      {open === "export" && <ExportDialog filter={filter} onClose={() => setOpen(null)} />}
    </>
  );
}
