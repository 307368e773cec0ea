import { badInput } from "@/server/contract/errors";
import type { Page, PageRequest } from "@/server/contract/values";

/** Pages a list that is short enough to read whole. */
export function pageOf<Item>(all: Item[], { limit, cursor }: PageRequest): Page<Item> {
  if (cursor && !/^\d{1,9}$/.test(cursor))
    throw badInput({ path: "cursor", message: "is not a cursor that this list returned" });
  const start = Number(cursor ?? 0);
  const end = start + limit;
  return { items: all.slice(start, end), nextCursor: end < all.length ? String(end) : null };
}
