import type { RunFilter } from "@/server/contract/run-filter";
import type { PageRequest } from "@/server/contract/values";
import { periodOf } from "@/server/rules/report/period";
import { allOf, FAILURE_REASON, hasLabel, UNFINISHED, within } from "./conditions";
import { db } from "./database";
import { Prisma } from "./generated/client";
import { checkedCursor } from "./paging";
import { ofWorker } from "./reports/scope";
import { matchesSearch } from "./run-index";

/** The ids of the newest runs that pass a filter: one more than `limit`, when there are that many. */
export async function findRuns(filter: RunFilter & PageRequest): Promise<string[]> {
  const { limit, status, pattern, label, agent, capability, intervention, failure } = filter;
  const [cursor, search, period] = [checkedCursor(filter.cursor), filter.search?.trim(), periodOf(filter)];
  const worker = ofWorker({ ...filter, ...period });
  const wanted = allOf(
    cursor && Prisma.sql`id < ${cursor}::uuid`,
    status === "unfinished" ? UNFINISHED : status && Prisma.sql`status = ${status}`,
    pattern && Prisma.sql`pattern = ${pattern}`,
    label && hasLabel(Prisma.sql`id`, label),
    within(Prisma.sql`"createdAt"`, period),
    (agent || capability) && Prisma.sql`id IN (SELECT d."runId" FROM delegation d WHERE ${worker})`,
    intervention && Prisma.sql`id IN (SELECT "runId" FROM intervention WHERE reason = ${intervention})`,
    failure &&
      (status === "failed"
        ? Prisma.sql`failure ->> 'reason' = ${failure}`
        : Prisma.sql`id IN (SELECT id FROM run WHERE status = 'failed' AND failure ->> 'reason' = ${failure} UNION ALL
            SELECT "runId" FROM delegation WHERE outcome IN ('failed', 'redirected') AND ${FAILURE_REASON} = ${failure})`),
    search && matchesSearch(search),
  );
  const rows = await db().$queryRaw<{ id: string }[]>`
    SELECT id FROM run WHERE ${wanted} ORDER BY id DESC LIMIT ${limit + 1}`;
  return rows.map(({ id }) => id);
}
