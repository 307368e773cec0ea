import type { RunEvent } from "@/server/contract/events";
import { idSchema, type Page } from "@/server/contract/values";
import { db, read, sql } from "./database";
import { toPage } from "./paging";
import { existingRun, runNotFound } from "./read-runs";

type EventFilter = { runId: string; after: number; limit: number; delegationId?: string; callId?: string };

const LARGEST_SEQ = 2 ** 31 - 1;

export async function listEvents(filter: EventFilter): Promise<Page<RunEvent>> {
  const { runId, after, limit, delegationId, callId } = filter;
  if (!idSchema.safeParse(runId).success) throw runNotFound(runId);
  const rows = await read<Omit<RunEvent, "at"> & { at: Date }>(
    db(),
    sql`SELECT seq, type, at, "delegationId", data FROM event
    WHERE "runId" = ${runId}::uuid AND seq > ${Math.min(after, LARGEST_SEQ)}
      ${delegationId ? sql`AND "delegationId" = ${delegationId}::uuid` : sql``}
      ${callId ? sql`AND data ->> 'callId' = ${callId.toLowerCase()}` : sql``} ORDER BY seq LIMIT ${limit + 1}`,
  );
  if (rows.length === 0) await existingRun(runId);
  const events = rows.map((row) => ({ ...row, at: row.at.toISOString() }) as RunEvent);
  return toPage(events, limit, ({ seq }) => String(seq));
}
