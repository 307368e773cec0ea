import type { ReactNode } from "react";
import type { Escalation } from "@/server/contract/escalations";
import { useShortcuts } from "../data/shortcuts";
import { setUrlState } from "../data/url-state";
import { Checkbox } from "../ui/checkbox";
import { ItemRow } from "./item-row";

type ItemListProps = {
  items: Escalation[];
  selectedId: string | null;
  /** The ids that are ticked, or null where nothing can be. */
  ticked: string[] | null;
  onTick: (ids: string[]) => void;
};

export function ItemList({ items, selectedId, ticked, onTick }: ItemListProps): ReactNode {
  const open = items.filter(({ status }) => status === "open").map(({ id }) => id);
  function toggle(id: string | null): void {
    if (ticked && id) onTick(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  }
  useShortcuts({ x: () => toggle(selectedId) });
  return (
    <>
      {ticked && (
        <div className="sticky top-0 z-10 flex h-9 items-center gap-3 border-b bg-surface px-4 text-muted text-xs md:px-6">
          <Checkbox
            aria-label="Select all"
            checked={ticked.length > 0 && (ticked.length === open.length || "indeterminate")}
            onCheckedChange={() => onTick(ticked.length > 0 ? [] : open)}
          />
          {ticked.length > 0 ? `${ticked.length} selected` : "Oldest first"}
        </div>
      )}
      <ul aria-label="Inbox items">
        {items.map((item) => (
          <ItemRow
            key={item.id}
            item={item}
            selected={item.id === selectedId}
            ticked={ticked?.includes(item.id)}
            onTick={() => toggle(item.id)}
            onSelect={() => setUrlState({ item: item.id }, selectedId ? "replace" : "push")}
          />
        ))}
      </ul>
    </>
  );
}
