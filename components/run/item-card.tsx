import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { trpc } from "../data/trpc";
import { Attempts } from "../inbox/attempts";
import { DecisionPanel } from "../inbox/decision-panel";
import { ItemStatus } from "../inbox/item-status";
import { LongText } from "../ui/long-text";
import { ErrorNotice, Skeleton } from "../ui/states";
import { VOCABULARY } from "../ui/status-vocabulary";
import { Prose } from "../ui/text";

/** An inbox item that is about the work as a whole and not about one call. `runTask` is on the page already. */
export function ItemCard({ item, runTask }: { item: Escalation; runTask?: string }): ReactNode {
  const open = item.status === "open";
  const title = item.kind === "review" ? "Review of the output" : "Put to a person";
  return (
    <article
      aria-label={VOCABULARY.kind[item.kind].word}
      className={clsx("overflow-clip rounded-lg border", open && "border-warn/60")}
    >
      <div
        className={clsx(
          "flex items-center justify-between gap-2 border-b px-3 py-2",
          open ? "bg-warn-soft" : "bg-sunken",
        )}
      >
        <span className="font-medium">{title}</span>
        <ItemStatus item={item} />
      </div>
      <div className="flex flex-col gap-2 p-3">
        <Prose text={item.reason} />
        {item.history.length > 1 && <Attempts history={item.history} />}
        {!item.agent && item.task !== runTask && (
          <div className="border-line-strong border-l-2 pl-3 text-muted">
            <LongText text={item.task} chars={400} />
          </div>
        )}
      </div>
      <div data-open-item={open ? item.id : undefined} className="border-t bg-sunken p-3">
        <DecisionPanel item={item} />
      </div>
    </article>
  );
}

export function ItemCardById({ id }: { id: string }): ReactNode {
  const item = useQuery(trpc.escalations.get.queryOptions({ id }));
  if (item.data) return <ItemCard item={item.data} />;
  return item.error ? <ErrorNotice error={item.error} /> : <Skeleton className="h-44" />;
}
