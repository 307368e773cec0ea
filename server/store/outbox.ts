import { v7 as newId } from "uuid";
import type { Attempt, DeliveryStatus, DeliveryType } from "@/server/contract/deliveries";
import { db, type Tx } from "./database";

/** The right to make one attempt. It lasts while `epoch` is the row's own and the row is `sending`. */
export type Claim = {
  id: string;
  epoch: number;
  notifier: string;
  type: DeliveryType;
  escalationId: string;
  failures: number;
  createdAt: Date;
};

/** Well past the longest attempt: an older claim belongs to a frozen process. */
const CLAIM_SECONDS = 45;

const CUT_SHORT = "The server stopped during this attempt, so the message may have arrived.";

export async function insertDeliveries(
  tx: Tx,
  notifiers: string[],
  type: DeliveryType,
  escalationId: string,
): Promise<string[]> {
  const ids = notifiers.map(() => newId());
  // The database's clock says when a row is due, so that a replica whose own runs ahead still sends at once.
  await tx.$executeRaw`
    INSERT INTO delivery (id, notifier, type, "escalationId", status, "dueAt")
    SELECT id, notifier, ${type}, ${escalationId}::uuid, 'queued', date_trunc('milliseconds', now())
    FROM unnest(${ids}::uuid[], ${notifiers}::text[]) AS new (id, notifier)`;
  return ids;
}

export async function recordTest(id: string, notifier: string, attempt: Attempt): Promise<void> {
  const status = attempt.ok ? "delivered" : "failed";
  await db().delivery.createMany({ data: { id, notifier, type: "test", status, attempts: [attempt] } });
}

/** First attempts go ahead of retries, which may be many and slow. */
export function claimDeliveries(notifier: string, limit: number, executor: string): Promise<Claim[]> {
  return db().$queryRaw<Claim[]>`
    WITH next AS MATERIALIZED (
      SELECT id FROM delivery WHERE status IN ('queued', 'retrying') AND "dueAt" <= now() AND notifier = ${notifier}
      ORDER BY status, "dueAt" LIMIT ${limit} FOR NO KEY UPDATE SKIP LOCKED)
    UPDATE delivery SET status = 'sending', "dueAt" = NULL, epoch = epoch + 1, executor = ${executor}, "claimedAt" = now()
    WHERE id = ANY (ARRAY(SELECT id FROM next)) RETURNING id, epoch, notifier, type, "escalationId", failures, "createdAt"`;
}

export type Settlement = { status: DeliveryStatus; attempt?: Attempt; note?: string; retryInMs?: number };

export async function settleDelivery({ id, epoch }: Claim, settlement: Settlement): Promise<void> {
  const { status, attempt, note = null, retryInMs = null } = settlement;
  await db().$executeRaw`
    UPDATE delivery SET status = ${status}, note = ${note}, failures = failures + ${attempt?.ok === false ? 1 : 0},
      attempts = attempts || ${JSON.stringify(attempt ? [attempt] : [])}::jsonb,
      "dueAt" = now() + ${retryInMs}::float8 * interval '1 millisecond'
    WHERE id = ${id}::uuid AND epoch = ${epoch} AND status = 'sending'`;
}

/** Frees the claims of dead and frozen processes, and names the notifiers that have something due. */
export async function notifiersWithDueDeliveries(executor: string): Promise<string[]> {
  const rows = await db().$queryRaw<{ notifier: string }[]>`
    WITH freed AS (
      UPDATE delivery SET status = 'retrying', "dueAt" = date_trunc('milliseconds', now()),
        attempts = attempts || jsonb_build_object(
          'at', to_char("claimedAt" AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'),
          'ms', NULL, 'ok', false, 'message', ${CUT_SHORT}::text)
      WHERE status = 'sending' AND (
        "claimedAt" < now() - make_interval(secs => ${CLAIM_SECONDS})
        OR (executor <> ${executor} AND executor NOT IN (
          SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL)))
      RETURNING notifier)
    SELECT notifier FROM freed
    UNION SELECT notifier FROM delivery WHERE status IN ('queued', 'retrying') AND "dueAt" <= now()`;
  return rows.map(({ notifier }) => notifier);
}

/** Makes it due now, with all its retries before it. False when it is being sent, or has arrived. */
export async function requeueDelivery(id: string): Promise<boolean> {
  const changed = await db().$executeRaw`
    UPDATE delivery SET status = 'queued', note = NULL, failures = 0, "dueAt" = date_trunc('milliseconds', now())
    WHERE id = ${id}::uuid AND status NOT IN ('sending', 'delivered')`;
  return changed > 0;
}
