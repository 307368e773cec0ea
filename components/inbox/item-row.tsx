import { type ReactNode, useEffect, useRef } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { excerpt } from "@/server/contract/values";
import { WorkerName } from "../patterns/worker-name";
import { Untrusted } from "../ui/text";
import { RelativeTime } from "../ui/time";
import { ItemStatus } from "./item-detail";
import { subjectOf } from "./subject";

export function ItemRow({
  item,
  selected,
  onSelect,
}: {
  item: Escalation;
  selected: boolean;
  onSelect: () => void;
}): ReactNode {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (selected) row.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  return (
    <li ref={row} className="border-b">
      <button
        type="button"
        aria-current={selected || undefined}
        onClick={onSelect}
        className="flex w-full flex-col gap-1 px-4 py-3 text-left -outline-offset-2 hover:bg-sunken aria-[current]:bg-hover/70 aria-[current]:shadow-[inset_2px_0_var(--color-ink)] md:px-6"
      >
        <span className="flex w-full items-center justify-between gap-2">
          <span className="truncate font-medium font-mono">{subjectOf(item)}</span>
          <span className="text-muted text-xs">
            <ItemStatus item={item} plain />
          </span>
        </span>
        <span className="w-full truncate">
          <Untrusted text={excerpt(item.task, 120)} />
        </span>
        <span className="flex w-full items-center justify-between gap-2 text-muted text-xs">
          {item.agent && <WorkerName name={item.agent} scripted={item.scripted} />}
          <RelativeTime at={item.createdAt} />
        </span>
      </button>
    </li>
  );
}
