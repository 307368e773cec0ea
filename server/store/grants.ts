import type { Actor } from "@/server/contract/access";
import { WatchbillError } from "@/server/contract/errors";
import type { Grant } from "@/server/contract/grants";
import type { Page, PageRequest } from "@/server/contract/values";
import { mayStillDecide } from "./authority";
import { db, type PrismaTx, type Queryable, read, sql } from "./database";
import type { Grant as Row } from "./generated/client";
import { checkedCursor, toPage } from "./paging";
import { insertRows } from "./row-sql";
import type { RunTx } from "./transaction";

function toGrant(row: Row): Grant {
  const times = {
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt.toISOString(),
    revokedAt: row.revokedAt?.toISOString() ?? null,
  };
  return { ...row, ...times } as Grant;
}

function inForce(): { revokedAt: null; expiresAt: { gt: Date } } {
  return { revokedAt: null, expiresAt: { gt: new Date() } };
}

export function insertGrant(tx: RunTx, grant: Omit<Grant, "revokedBy" | "revokedAt">): void {
  insertRows(tx, "grant", [grant]);
}

const MAKER_MAY_DECIDE = mayStillDecide(sql`"createdBy" ->> 'id'`);

async function inForceWhere(on: Queryable, condition: ReturnType<typeof sql>): Promise<Grant[]> {
  const rows = await read<Row>(
    on,
    sql`SELECT * FROM "grant" WHERE ${condition} AND "revokedAt" IS NULL AND "expiresAt" > ${new Date()}`,
  );
  return rows.map(toGrant);
}

export function grantsInForce(tx: RunTx, agent: string, tool: string): Promise<Grant[]> {
  return inForceWhere(tx, sql`agent = ${agent} AND tool = ${tool} AND ${MAKER_MAY_DECIDE}`);
}

/** Those that are on record as in force, though their makers can no longer decide. */
export function lapsedGrants(): Promise<Grant[]> {
  return inForceWhere(db(), sql`NOT ${MAKER_MAY_DECIDE}`);
}

export function grantsInForceBy(userId: string): Promise<Grant[]> {
  return inForceWhere(db(), sql`"createdBy" ->> 'id' = ${userId}`);
}

export function grantsInForceFrom(tx: RunTx, runId: string): Promise<Grant[]> {
  return inForceWhere(tx, sql`"runId" = ${runId}::uuid`);
}

/** Newest first. */
export async function listGrants({ limit, cursor, active }: PageRequest & { active?: boolean }): Promise<Page<Grant>> {
  const rows = await db().grant.findMany({
    where: {
      id: { lt: checkedCursor(cursor) },
      ...(active === undefined ? {} : active ? inForce() : { NOT: inForce() }),
    },
    orderBy: { id: "desc" },
    take: limit + 1,
  });
  return toPage(rows.map(toGrant), limit, ({ id }) => id);
}

export async function readGrant(id: string, on: Queryable = db()): Promise<Grant> {
  const [row] = await read<Row>(on, sql`SELECT * FROM "grant" WHERE id = ${id}::uuid`);
  if (!row) throw new WatchbillError("NOT_FOUND", `There is no grant ${id}.`);
  return toGrant(row);
}

/** False when it had been revoked already. */
export async function markRevoked(tx: RunTx, id: string, revokedBy: Actor): Promise<boolean> {
  const revoked = await tx.read(
    sql`UPDATE "grant" SET "revokedBy" = ${revokedBy}::jsonb, "revokedAt" = ${new Date()}
    WHERE id = ${id}::uuid AND "revokedAt" IS NULL RETURNING id`,
  );
  return revoked.length > 0;
}

/** A grant answers rules at their versions, so it is of no more use once one of their policies has changed. */
export async function endGrantsUnder(tx: PrismaTx, policies: string[]): Promise<void> {
  if (policies.length === 0) return;
  const now = new Date();
  await tx.$executeRaw`
    UPDATE "grant" SET "expiresAt" = ${now} WHERE "revokedAt" IS NULL AND "expiresAt" > ${now}
      AND EXISTS (SELECT FROM unnest(rules) rule WHERE split_part(rule, '@', 1) = ANY (${policies}))`;
}
