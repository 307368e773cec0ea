import type { Period } from "@/server/rules/report/period";
import { Prisma } from "./generated/client";

type Condition = Prisma.Sql | "" | null | undefined;

/** For a query on `run`. */
export const UNFINISHED = Prisma.sql`status IN ('queued', 'running', 'waiting', 'paused')`;

export function allOf(...conditions: Condition[]): Prisma.Sql {
  const given = conditions.filter((condition) => condition instanceof Prisma.Sql);
  return given.length > 0 ? Prisma.join(given, " AND ") : Prisma.sql`true`;
}

/** `column` holds a run's id. `label` is a key alone, or `key=value`. */
export function hasLabel(column: Prisma.Sql, label: string): Prisma.Sql {
  const [key = "", ...value] = label.split("=");
  const wanted = allOf(Prisma.sql`key = ${key}`, value.length > 0 ? Prisma.sql`value = ${value.join("=")}` : null);
  return Prisma.sql`${column} IN (SELECT "runId" FROM run_label WHERE ${wanted})`;
}

export function within(column: Prisma.Sql, { from, to }: Period): Prisma.Sql {
  return allOf(from && Prisma.sql`${column} >= ${from}`, to && Prisma.sql`${column} < ${to}`);
}

/** Of a delegation that counts as failed. One with no failure of its own was found bad afterwards. */
export const FAILURE_REASON = Prisma.sql`coalesce(failure ->> 'reason', 'rejected')`;
