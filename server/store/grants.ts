import type { Actor } from "@/server/contract/access";
import { WatchbillError } from "@/server/contract/errors";
import type { Grant } from "@/server/contract/grants";
import type { Page, PageRequest } from "@/server/contract/values";
import { db, read, sql, type Tx } from "./database";
import type { Grant as Row } from "./generated/client";
import { checkedCursor, toPage } from "./paging";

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

export async function insertGrant(tx: Tx, grant: Omit<Grant, "revokedBy" | "revokedAt">): Promise<void> {
  await tx.grant.createMany({ data: grant });
}

export async function grantsInForce(tx: Tx, agent: string, tool: string): Promise<Grant[]> {
  const rows = await read<Row>(
    tx,
    sql`SELECT * FROM "grant" WHERE agent = ${agent} AND tool = ${tool} AND "revokedAt" IS NULL AND "expiresAt" > ${new Date()}`,
  );
  return rows.map(toGrant);
}

export async function grantsInForceFrom(tx: Tx, runId: string): Promise<Grant[]> {
  return (await tx.grant.findMany({ where: { runId, ...inForce() } })).map(toGrant);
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

export async function readGrant(id: string, tx: Tx = db()): Promise<Grant> {
  const row = await tx.grant.findUnique({ where: { id } });
  if (!row) throw new WatchbillError("NOT_FOUND", `There is no grant ${id}.`);
  return toGrant(row);
}

/** False when it had been revoked already. */
export async function markRevoked(tx: Tx, id: string, revokedBy: Actor): Promise<boolean> {
  const { count } = await tx.grant.updateMany({
    where: { id, revokedAt: null },
    data: { revokedBy, revokedAt: new Date() },
  });
  return count > 0;
}

/** A grant answers rules at their versions, so it is of no more use once one of their policies has changed. */
export async function endGrantsUnder(tx: Tx, policies: string[]): Promise<void> {
  if (policies.length === 0) return;
  const now = new Date();
  await tx.$executeRaw`
    UPDATE "grant" SET "expiresAt" = ${now} WHERE "revokedAt" IS NULL AND "expiresAt" > ${now}
      AND EXISTS (SELECT FROM unnest(rules) rule WHERE split_part(rule, '@', 1) = ANY (${policies}))`;
}
