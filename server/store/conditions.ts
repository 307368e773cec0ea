import type { Period } from "@/server/rules/report/period";
import { Prisma } from "./generated/client";

type Condition = Prisma.Sql | "" | null | undefined;

/** For a query on `run`. */
export const UNFINISHED = Prisma.sql`status IN ('queued', 'running', 'waiting', 'paused')`;

export function allOf(...conditions: Condition[]): Prisma.Sql {
  const given = conditions.filter((condition) => condition instanceof Prisma.Sql);
  return given.length > 0 ? Prisma.join(given, " AND ") : Prisma.sql`true`;
}

/** For a query on `run`. */
export function hasLabel(label: string): Prisma.Sql {
  const [key = "", ...value] = label.split("=");
  if (value.length === 0) return Prisma.sql`labels ? ${key}`;
  return Prisma.sql`labels @> ${JSON.stringify({ [key]: value.join("=") })}::jsonb`;
}

export function within(column: Prisma.Sql, { from, to }: Period): Prisma.Sql {
  return allOf(from && Prisma.sql`${column} >= ${from}`, to && Prisma.sql`${column} < ${to}`);
}
