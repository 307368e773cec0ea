import type { Claim } from "@/server/rules/limits";
import { read, sql, type Tx, write } from "./database";

/** One lock for all limits that span runs, held until the commit. With one for each, two calls could deadlock. */
export async function lockSharedLimits(tx: Tx): Promise<void> {
  await write(tx, sql`SELECT pg_advisory_xact_lock(hashtextextended('watchbill:limits', 0))`);
}

/**
 * How much of a limit other calls have taken: all that were sent within its window, and all that are waiting ahead of
 * this one. A call keeps its place in that line unless its amount rises.
 */
export async function amountUsed(tx: Tx, callId: string, { policy, limit, scope, amount }: Claim): Promise<number> {
  const since = new Date(limit.windowSeconds ? Date.now() - limit.windowSeconds * 1000 : 0);
  const others = sql`limit_use
    WHERE policy = ${policy.name} AND "limit" = ${limit.name} AND scope = ${scope} AND "callId" <> ${callId}::uuid`;
  // With OR in place of UNION, the index could not keep to the window.
  const [row] = await read<{ used: number }>(
    tx,
    sql`WITH mine AS (
      SELECT place FROM limit_use
      WHERE "callId" = ${callId}::uuid AND policy = ${policy.name} AND "limit" = ${limit.name} AND amount >= ${amount}::float8)
    SELECT least(coalesce(sum(amount::numeric), 0), 1e308)::float8 AS used FROM (
      SELECT amount FROM ${others} AND "sentAt" > ${since} UNION ALL
      SELECT amount FROM ${others} AND "sentAt" IS NULL AND coalesce(place < (SELECT place FROM mine), true)) taken`,
  );
  return row?.used ?? 0;
}

export async function reserve(tx: Tx, callId: string, { policy, limit, scope, amount }: Claim): Promise<void> {
  await write(
    tx,
    sql`INSERT INTO limit_use ("callId", policy, "limit", scope, amount)
    VALUES (${callId}::uuid, ${policy.name}, ${limit.name}, ${scope}, ${amount}::float8)
    ON CONFLICT ("callId", policy, "limit") DO UPDATE SET scope = excluded.scope, amount = excluded.amount,
      place = CASE WHEN excluded.amount > limit_use.amount THEN excluded.place ELSE limit_use.place END`,
  );
}

export async function markSent(tx: Tx, callId: string): Promise<void> {
  await write(tx, sql`UPDATE limit_use SET "sentAt" = ${new Date()} WHERE "callId" = ${callId}::uuid`);
}

export async function releaseReservations(tx: Tx, callId: string): Promise<void> {
  await write(tx, sql`DELETE FROM limit_use WHERE "callId" = ${callId}::uuid`);
}
