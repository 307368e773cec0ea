import type { Mover, RunsByReason } from "@/server/contract/dashboard";
import type { Reason } from "@/server/contract/outcomes";
import type { RunStatus } from "@/server/contract/runs";
import type { Period } from "@/server/rules/report/period";
import { within } from "../conditions";
import { db } from "../database";
import { Prisma } from "../generated/client";
import { readBucketed } from "./bucketed";

const CREATED = Prisma.sql`run."createdAt"`;
const MOVERS = 4;

export type RunGroup = {
  bucket: number;
  status: RunStatus;
  reason: Reason | null;
  runs: number;
  tokens: number;
  usd: number;
  estimated: boolean;
  unpriced: boolean;
};

/** One pass over the runs serves the outcomes, the cost and the causes of failure. `bucket` indexes `starts`. */
export function groupRuns(period: Period, starts: Date[]): Promise<RunGroup[]> {
  return readBucketed(Prisma.sql`
    SELECT width_bucket(${CREATED}, (SELECT ${starts}::timestamptz[])) - 1 AS bucket, status,
      failure ->> 'reason' AS reason, count(*)::int AS runs,
      sum("inputTokens" + "outputTokens") AS tokens, sum(usd) AS usd, bool_or(estimated) AS estimated,
      bool_or(unpriced) AS unpriced
    FROM run WHERE ${within(CREATED, period)} GROUP BY 1, 2, 3`);
}

export function runsByIntervention(period: Period): Promise<RunsByReason[]> {
  return db().$queryRaw`
    SELECT reason, count(*)::int AS runs
    FROM (SELECT DISTINCT reason, "runId" FROM intervention JOIN run ON run.id = "runId"
      WHERE action <> 'observe' AND ${within(CREATED, period)}) AS once
    GROUP BY reason ORDER BY runs DESC, reason COLLATE "C"`;
}

/** Falls and rises take turns, so that a team on the rise cannot hide the one agent that is slipping. */
export function trustMovers(agents: string[], period: Period): Promise<Omit<Mover, "scripted">[]> {
  const changes = Prisma.sql`trust_change
    WHERE agent = trust.agent AND capability = trust.capability AND ${within(Prisma.sql`at`, period)}`;
  return db().$queryRaw`
    SELECT agent, capability, before, score AS after FROM trust,
      LATERAL (SELECT before FROM ${changes} ORDER BY at, samples LIMIT 1) AS earliest,
      LATERAL (SELECT score FROM ${changes} ORDER BY at DESC, samples DESC LIMIT 1) AS latest
    WHERE agent = ANY (${agents}) AND abs(score - before) >= 0.01
    ORDER BY row_number() OVER (PARTITION BY score > before ORDER BY abs(score - before) DESC, agent, capability),
      score > before LIMIT ${MOVERS}`;
}
