import type { TrustChange } from "@/server/contract/supervision";
import type { Page, PageRequest } from "@/server/contract/values";
import type { TrustRecord } from "@/server/rules/trust";
import { db, type Queryable, read, sql } from "./database";
import { checkedCursor, toPage } from "./paging";
import type { RunTx } from "./transaction";

/** Each agent's records, by capability. */
export async function trustRecords(
  agents: string[],
  on: Queryable = db(),
): Promise<Map<string, Map<string, TrustRecord>>> {
  const rows = await read<{ agent: string; capability: string; record: TrustRecord }>(
    on,
    sql`SELECT agent, capability, record FROM trust WHERE agent = ANY (${agents})`,
  );
  const records = new Map(agents.map((agent) => [agent, new Map<string, TrustRecord>()]));
  for (const { agent, capability, record } of rows) records.get(agent)?.set(capability, record);
  return records;
}

/** Holds the record until the transaction ends, so that runs which finish together are all counted. */
export async function lockTrust(tx: RunTx, agent: string, capability: string): Promise<TrustRecord | undefined> {
  const [row] = await tx.read<{ record: TrustRecord | null }>(
    sql`INSERT INTO trust (agent, capability) VALUES (${agent}, ${capability})
    ON CONFLICT (agent, capability) DO UPDATE SET record = trust.record RETURNING record`,
  );
  return row?.record ?? undefined;
}

export function saveTrust(tx: RunTx, agent: string, record: TrustRecord, change: TrustChange): void {
  const { delegationId, runId, capability, succeeded, quality, before, score, samples, at } = change;
  tx.queue(
    sql`WITH saved AS (
      UPDATE trust SET record = ${JSON.stringify(record)}::jsonb WHERE agent = ${agent} AND capability = ${capability})
    INSERT INTO trust_change ("delegationId", "runId", agent, capability, succeeded, quality, before, score, samples, at)
    VALUES (${delegationId}::uuid, ${runId}::uuid, ${agent}, ${capability}, ${succeeded}, ${quality}, ${before},
      ${score}, ${samples}, ${at}::timestamptz)`,
  );
}

/** Newest first. */
export async function listTrustChanges(agent: string, page: PageRequest): Promise<Page<TrustChange>> {
  const cursor = checkedCursor(page.cursor);
  const rows = await db().trustChange.findMany({
    where: { agent },
    omit: { agent: true },
    orderBy: [{ at: "desc" }, { delegationId: "desc" }],
    ...(cursor && { cursor: { delegationId: cursor }, skip: 1 }),
    take: page.limit + 1,
  });
  const changes = rows.map((row) => ({ ...row, at: row.at.toISOString() }));
  return toPage(changes, page.limit, ({ delegationId }) => delegationId);
}
