import type { Remedy } from "@/server/contract/reports";
import { shareOf, steady } from "@/server/rules/report/figures";
import { db } from "../database";
import { counted, type Scope } from "./scope";

export async function remediesIn(scope: Scope): Promise<Remedy[]> {
  const rows = await db().$queryRaw<Omit<Remedy, "recoveryRate">[]>`
    SELECT reason, action, count(*)::int AS count,
      count(*) FILTER (WHERE result = 'recovered')::int AS recovered,
      count(*) FILTER (WHERE result = 'not_recovered')::int AS "notRecovered",
      count(*) FILTER (WHERE result = 'false_alarm')::int AS "falseAlarms",
      avg(observed) FILTER (WHERE "observedAfter" IS NOT NULL) AS before,
      avg("observedAfter") FILTER (WHERE observed IS NOT NULL) AS after, sum(tokens) AS tokens
    FROM intervention JOIN delegation d ON d.id = "delegationId"
    WHERE (interventions > 0 OR cardinality("observedReasons") > 0) AND ${counted(scope)}
    GROUP BY reason, action ORDER BY count DESC, reason, action`;
  return rows.map((row) => ({
    ...row,
    recoveryRate: shareOf(row.recovered, row.recovered + row.notRecovered),
    before: row.before && steady(row.before),
    after: row.after && steady(row.after),
  }));
}
