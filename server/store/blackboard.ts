import type { BlackboardEntry } from "@/server/contract/blackboard";
import { badInput } from "@/server/contract/errors";
import type { Page, PageRequest } from "@/server/contract/values";
import { db, type Queryable, read, sql } from "./database";
import { toPage } from "./paging";
import type { RunTx } from "./transaction";

type Row = Omit<BlackboardEntry, "at"> & { at: Date };

function toEntry(row: Row): BlackboardEntry {
  return { ...row, at: row.at.toISOString() };
}

export function insertEntries(tx: RunTx, runId: string, entries: BlackboardEntry[]): void {
  // A value of null is JSON's, which would otherwise arrive as SQL's.
  tx.queue(
    sql`INSERT INTO blackboard_entry ("runId", key, version, value, by, "delegationId", at)
    SELECT ${runId}::uuid, key, version, coalesce(value, 'null'), by, "delegationId", at
    FROM json_populate_recordset(NULL::blackboard_entry, ${JSON.stringify(entries)}::json)`,
  );
}

/** The current entry of each of these keys that exists. */
export async function currentEntries(on: Queryable, runId: string, keys: string[]): Promise<BlackboardEntry[]> {
  const rows = await read<Row>(
    on,
    sql`SELECT DISTINCT ON (key) key, version, value, by, "delegationId", at FROM blackboard_entry
    WHERE "runId" = ${runId}::uuid AND key = ANY (${keys}) ORDER BY key, version DESC`,
  );
  return rows.map(toEntry);
}

export async function keysAfter(on: Queryable, runId: string, after: string, limit: number): Promise<string[]> {
  const rows = await read<{ key: string }>(
    on,
    sql`SELECT key FROM blackboard_entry WHERE "runId" = ${runId}::uuid AND version = 1 AND key > ${after} ORDER BY key LIMIT ${limit}`,
  );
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
