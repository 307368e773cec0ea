import { atOnce, db, read, sql } from "./database";
import { replicaCount } from "./replicas";

/** The right to work on a delegation. It lasts while `epoch` is the row's own and the row is `working`. */
export type Lease = { delegationId: string; runId: string; epoch: number };

/** A lease that has not been renewed for this long belongs to a frozen process, or to nobody. */
const LEASE_SECONDS = 15;

/** Saga steps that call a tool directly have no agent to set a limit. */
const TOOL_STEP_SLOTS = 128;

/**
 * Fills the agent's free slots from its queue. The advisory lock makes counting and claiming one act, so
 * `maxConcurrent` holds across replicas. Each takes no more than its share of the slots, so that a backlog spreads.
 * A deleted agent keeps its last limit, and a pause of everything stops all claims.
 */
export async function claimSlots(agent: string, executor: string): Promise<Lease[]> {
  const [, leases] = await atOnce<[unknown[], Lease[]]>(
    sql`SELECT pg_advisory_xact_lock(hashtext('agent slots'), hashtext(${agent}))`,
    sql`WITH next AS MATERIALIZED (
        SELECT id FROM delegation WHERE state = 'queued' AND agent = ${agent}
          AND NOT EXISTS (SELECT FROM hold WHERE target = 'all')
        ORDER BY "queueAt", id
        LIMIT (SELECT greatest(0, least(slots - taken, ceil(slots / ${replicaCount()}::float8)::int - mine)) FROM
          (SELECT coalesce((SELECT (spec->>'maxConcurrent')::int FROM resource_version
            WHERE kind = 'Agent' AND name = ${agent} AND spec IS NOT NULL ORDER BY version DESC LIMIT 1), ${TOOL_STEP_SLOTS}) AS slots,
            count(*) AS taken, count(*) FILTER (WHERE executor = ${executor}) AS mine
          FROM delegation WHERE state = 'working' AND agent = ${agent}) AS agent)
        FOR NO KEY UPDATE SKIP LOCKED)
      UPDATE delegation SET state = 'working', epoch = epoch + 1, executor = ${executor}, "leasedAt" = now()
      WHERE id = ANY (ARRAY(SELECT id FROM next)) RETURNING id AS "delegationId", "runId", epoch`,
  );
  return leases;
}

/** Renews the leases that this executor is working under, and returns those that it still holds. */
export async function renewLeases(executor: string, delegationIds: string[]): Promise<Lease[]> {
  // A locked row is skipped, not waited for: waiting could deadlock, and the next renewal comes soon.
  return read(
    db(),
    sql`WITH held AS (
      SELECT id, "runId", epoch FROM delegation
      WHERE id = ANY (${delegationIds}::uuid[]) AND state = 'working' AND executor = ${executor}),
    renewed AS (
      UPDATE delegation SET "leasedAt" = now()
      WHERE id IN (SELECT id FROM delegation WHERE id IN (SELECT id FROM held) FOR NO KEY UPDATE SKIP LOCKED))
    SELECT id AS "delegationId", "runId", epoch FROM held`,
  );
}

/** Leases whose holder has lost its connection to the database, or has stopped renewing them. */
export async function abandonedLeases(executor: string): Promise<Lease[]> {
  return db().$queryRaw<Lease[]>`
    SELECT id AS "delegationId", "runId", epoch FROM delegation
    WHERE state = 'working' AND (
      "leasedAt" < now() - make_interval(secs => ${LEASE_SECONDS})
      OR (executor <> ${executor} AND executor NOT IN (
        SELECT application_name FROM pg_stat_activity WHERE application_name IS NOT NULL)))`;
}

export async function agentsWithQueues(): Promise<string[]> {
  const groups = await db().delegation.groupBy({ by: ["agent"], where: { state: "queued" } });
  return groups.map(({ agent }) => agent);
}
