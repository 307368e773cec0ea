import { type ReactNode, useState } from "react";
import { Pager } from "./pager";

/** Pages a list that is all in hand. When it shrinks, a page past the end gives way to the last. */
export function usePaged<Item>(label: string, items: Item[] = [], size = 50): { shown: Item[]; pager: ReactNode } {
  const [wanted, setPage] = useState(0);
  const page = Math.max(0, Math.min(wanted, Math.ceil(items.length / size) - 1));
  return {
    shown: items.slice(page * size, (page + 1) * size),
    pager: <Pager label={label} page={page} size={size} total={items.length} onChange={setPage} />,
  };
}
