import { YEAR_SECONDS } from "@/server/contract/time";
import { db } from "./database";

// Each function deletes one batch in one statement, and resolves to 0 once nothing is left for it.

const RUNS = 200;
/** A batch of runs ends early at this many events. One run is never split. */
const EVENTS = 20_000;
const ROWS = 5000;

/**
 * A run stays while something still needs it: a grant in force, an agent's latest test results, a notification or the
 * cancelling of a remote task that is still to be sent. The lock keeps it from being retried at the same moment.
 */
export function pruneRuns(before: Date): Promise<number> {
  return db().$executeRaw`
    WITH old AS MATERIALIZED (
      SELECT id, "lastSeq" FROM run
      WHERE "createdAt" < ${before} AND "completedAt" < ${before} AND status IN ('succeeded', 'failed', 'cancelled')
        AND NOT EXISTS (SELECT FROM "grant" WHERE "runId" = run.id AND "revokedAt" IS NULL AND "expiresAt" > now())
        AND NOT EXISTS (SELECT FROM delegation WHERE "runId" = run.id AND "recallAt" IS NOT NULL)
        AND NOT EXISTS (SELECT FROM escalation JOIN delivery ON "escalationId" = escalation.id
          WHERE "runId" = run.id AND delivery.status IN ('queued', 'sending', 'retrying'))
        AND NOT EXISTS (SELECT FROM agent_test test WHERE "runId" = run.id AND round = (
          SELECT max(round) FROM agent_test WHERE agent = test.agent AND capability = test.capability))
      ORDER BY "createdAt" LIMIT ${RUNS} FOR UPDATE SKIP LOCKED),
    batch AS (
      SELECT id FROM (SELECT id, sum("lastSeq") OVER (ORDER BY id) - "lastSeq" AS ahead FROM old) sized
      WHERE ahead < ${EVENTS}),
    grants AS (DELETE FROM "grant" WHERE "runId" IN (SELECT id FROM batch)),
    tests AS (DELETE FROM agent_test WHERE "runId" IN (SELECT id FROM batch)),
    uses AS (
      DELETE FROM limit_use USING call
      WHERE call."runId" IN (SELECT id FROM batch) AND "callId" = call.id AND scope = call."runId"::text)
    DELETE FROM run WHERE id IN (SELECT id FROM batch)`;
}

export function pruneTrustChanges(before: Date): Promise<number> {
  return db().$executeRaw`
    DELETE FROM trust_change WHERE "delegationId" = ANY (ARRAY(
      SELECT "delegationId" FROM trust_change WHERE at < ${before} LIMIT ${ROWS}))`;
}

/** The others go with their runs. */
export function pruneTestDeliveries(before: Date): Promise<number> {
  return db().$executeRaw`
    DELETE FROM delivery WHERE id = ANY (ARRAY(
      SELECT id FROM delivery WHERE "escalationId" IS NULL AND "createdAt" < ${before} LIMIT ${ROWS}))`;
}

/**
 * A limit can be edited to look further back, so no amount is ever dropped. Past the longest window only their sum
 * can matter, so the uses of pruned calls become one row for each limit and scope.
 */
export function foldLimitUses(): Promise<number> {
  return db().$executeRaw`
    WITH old AS (
      SELECT "callId", policy, "limit", scope, count(*) OVER (PARTITION BY policy, "limit", scope) AS alike
      FROM limit_use WHERE "sentAt" < ${new Date(Date.now() - YEAR_SECONDS * 1000)}
        AND NOT EXISTS (SELECT FROM call WHERE id = "callId")),
    folded AS (
      DELETE FROM limit_use WHERE ("callId", policy, "limit") IN (
        SELECT "callId", policy, "limit" FROM old WHERE alike > 1 ORDER BY policy, "limit", scope LIMIT ${ROWS})
      RETURNING *)
    INSERT INTO limit_use ("callId", policy, "limit", scope, amount, "sentAt")
    SELECT gen_random_uuid(), policy, "limit", scope, least(sum(amount::numeric), 1e308)::float8, max("sentAt")
    FROM folded GROUP BY policy, "limit", scope`;
}
