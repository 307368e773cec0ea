"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { Link } from "@/components/ui/link";
import type { ResourceKey } from "@/server/contract/apply";
import type { Use } from "@/server/contract/uses";
import { api, trpc } from "../data/trpc";
import { Confirm } from "../ui/confirm";
import { shortId } from "../ui/format";
import { ErrorNotice, Notice, Skeleton } from "../ui/states";
import { KINDS, resourceHref } from "./kinds";
import { refreshRegistry } from "./queries";

function hrefOf({ kind, name }: Use): string {
  if (kind === "Run") return `/runs/${name}`;
  if (kind === "Item") return `/inbox?item=${name}`;
  if (kind === "Template") return "/launch";
  return kind === "Token" ? "/settings?tab=tokens" : resourceHref({ kind, name });
}

function UseList({ uses }: { uses: Use[] }): ReactNode {
  return (
    <ul aria-label="Uses" className="divide-y rounded-lg border">
      {uses.map((use, index) => (
        <li key={`${index}/${use.name}`} className="wrap-anywhere px-3 py-2 text-muted">
          {use.kind}{" "}
          <Link href={hrefOf(use)} className="link font-medium text-ink">
            {use.kind === "Run" || use.kind === "Item" ? shortId(use.name) : use.name}
          </Link>{" "}
          {use.how}
        </li>
      ))}
    </ul>
  );
}

type DeleteDialogProps = ResourceKey & { consequence: string; onClose: () => void };

export function DeleteDialog({ kind, name, consequence, onClose }: DeleteDialogProps): ReactNode {
  const { noun, href } = KINDS[kind];
  const router = useRouter();
  const query = useQuery({ ...trpc.resources.uses.queryOptions({ kind, name }), gcTime: 0 });
  const uses = query.data?.uses ?? [];
  const blocking = uses.filter(({ blocks }) => blocks);
  const force = uses.length > 0 && blocking.length === 0;

  async function remove(): Promise<void> {
    await api.resources.remove.mutate({ kind, name, force }).catch(async (error: unknown) => {
      await query.refetch();
      throw error;
    });
    toast(`Deleted ${name}`);
    router.replace(href);
    void refreshRegistry();
  }

  return (
    <Confirm
      title={`Delete ${name}?`}
      description={consequence}
      action={force ? "Delete anyway" : `Delete ${noun}`}
      disabled={!query.data || blocking.length > 0}
      onConfirm={remove}
      onClose={onClose}
    >
      {!query.data && (query.error ? <ErrorNotice error={query.error} /> : <Skeleton className="h-5" />)}
      {query.data && uses.length === 0 && <p>Nothing uses it.</p>}
      {blocking.length > 0 && (
        <>
          <Notice tone="warn" title="It cannot be deleted while these need it">
            To keep it from being used meanwhile, disable it.
          </Notice>
          <UseList uses={blocking} />
        </>
      )}
      {force && (
        <>
          <Notice tone="warn" title="It is in use" />
          <UseList uses={uses} />
        </>
      )}
    </Confirm>
  );
}
