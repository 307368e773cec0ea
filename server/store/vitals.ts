import type { Health } from "@/server/contract/dashboard";
import { DAY_MS } from "@/server/contract/time";
import { MS_PER_PRIORITY } from "@/server/rules/queue";
import { db } from "./database";
import { REPLICA_NAMES } from "./replicas";

async function countReplicas(): Promise<number> {
  const [row] = await db().$queryRaw<{ replicas: number }[]>`
    SELECT count(DISTINCT application_name)::int AS replicas FROM pg_stat_activity
    WHERE datname = current_database() AND application_name ~ ${REPLICA_NAMES}`;
  return row?.replicas ?? 0;
}

/** A place in the queue is brought forward by the run's priority, which is taken off again here. */
async function oldestQueuedAt(): Promise<string | null> {
  const [row] = await db().$queryRaw<{ at: Date | null }[]>`
    SELECT min("queueAt" + make_interval(secs => priority * ${MS_PER_PRIORITY / 1000}::float8)) AS at
    FROM delegation JOIN run ON run.id = "runId" WHERE state = 'queued'`;
  return row?.at?.toISOString() ?? null;
}

export async function readVitals(): Promise<Omit<Health, "database" | "engine">> {
  const [replicas, queuedAt, retrying, failed, holds] = await Promise.all([
    countReplicas(),
    oldestQueuedAt(),
    db().delivery.count({ where: { status: "retrying" } }),
    db().delivery.count({ where: { status: "failed", createdAt: { gte: new Date(Date.now() - DAY_MS) } } }),
    db().hold.count(),
  ]);
  return { replicas, oldestQueuedAt: queuedAt, deliveries: { retrying, failed }, holds };
}
