import type { BlackboardEntry } from "@/server/contract/blackboard";
import { badInput } from "@/server/contract/errors";
import type { Page, PageRequest } from "@/server/contract/values";
import { db, type Tx } from "./database";
import { Prisma } from "./generated/client";
import { toPage } from "./paging";

type Row = Omit<BlackboardEntry, "at"> & { at: Date };

function toEntry(row: Row): BlackboardEntry {
  return { ...row, at: row.at.toISOString() };
}

export async function insertEntry(tx: Tx, runId: string, entry: BlackboardEntry): Promise<void> {
  await tx.blackboardEntry.createMany({ data: { ...entry, runId, value: entry.value ?? Prisma.JsonNull } });
}

/** The current entry of each of these keys that exists. */
export async function currentEntries(tx: Tx, runId: string, keys: string[]): Promise<BlackboardEntry[]> {
  const rows = await tx.$queryRaw<Row[]>`
    SELECT DISTINCT ON (key) key, version, value, by, "delegationId", at FROM blackboard_entry
    WHERE "runId" = ${runId}::uuid AND key = ANY (${keys}) ORDER BY key, version DESC`;
  return rows.map(toEntry);
}

export async function keysAfter(tx: Tx, runId: string, after: string, limit: number): Promise<string[]> {
  const where = { runId, version: 1, key: { gt: after } };
  const rows = await tx.blackboardEntry.findMany({
    where,
    select: { key: true },
    orderBy: { key: "asc" },
    take: limit,
  });
  return rows.map(({ key }) => key);
}

export async function listEntries(runId: string, { limit, cursor }: PageRequest): Promise<Page<BlackboardEntry>> {
  const keys = await keysAfter(db(), runId, cursor ?? "", limit + 1);
  return toPage(await currentEntries(db(), runId, keys), limit, ({ key }) => key);
}

/** Newest first. */
export async function listVersions(
  runId: string,
  key: string,
  { limit, cursor }: PageRequest,
): Promise<Page<BlackboardEntry>> {
  if (cursor && !/^\d{1,9}$/.test(cursor))
    throw badInput({ path: "cursor", message: "must be the nextCursor of an earlier page" });
  const rows = await db().blackboardEntry.findMany({
    where: { runId, key, version: { lt: cursor ? Number(cursor) : undefined } },
    omit: { runId: true },
    orderBy: { version: "desc" },
    take: limit + 1,
  });
  return toPage((rows as Row[]).map(toEntry), limit, ({ version }) => String(version));
}
