import { db } from "../database";
import type { Prisma } from "../generated/client";

/** For a query that groups by `width_bucket`. Postgres expects a group for every row, and would sort them all. */
export async function readBucketed<Row>(query: Prisma.Sql): Promise<Row[]> {
  const [, rows] = await db().$transaction([
    db().$executeRaw`SET LOCAL enable_sort = off`,
    db().$queryRaw<Row[]>(query),
  ]);
  return rows;
}
