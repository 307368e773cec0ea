import { badInput } from "@/server/contract/errors";
import { idSchema, type Page } from "@/server/contract/values";

export function checkedCursor(cursor: string | null | undefined): string | undefined {
  if (!cursor) return undefined;
  if (idSchema.safeParse(cursor).success) return cursor;
  throw badInput({ path: "cursor", message: "must be the nextCursor of an earlier page" });
}

/** Makes a page of rows that were read with one more than `limit`. */
export function toPage<Item>(items: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), nextCursor: last ? cursorOf(last) : null };
}
