import { createHash, randomUUID } from "node:crypto";
import { generateRandomString } from "better-auth/crypto";
import type { Actor, CallerRole, Role } from "@/server/contract/access";
import { ADMIN_TOKEN_ACTOR, type Token } from "@/server/contract/accounts";
import { recordAudit } from "./audit/record";
import { db, read, sql, type Tx } from "./database";
import { Prisma } from "./generated/client";

const PREFIX = "wb_";
const LAST_USE_PRECISION_MS = 60_000;

type Row = {
  id: string;
  name: string;
  start: string;
  role: CallerRole;
  agent: string | null;
  ownerId: string;
  ownerName: string | null;
  ownerEmail: string | null;
  ownerRole: Role | null;
  createdAt: Date;
  expiresAt: Date | null;
  lastRequest: Date | null;
};

function selectLive(condition: Prisma.Sql, tx: Tx = db()): Promise<Row[]> {
  return read(
    tx,
    sql`SELECT t.id, t.name, t.start, t.metadata::json ->> 'role' AS role, t.metadata::json ->> 'agent' AS agent,
      t."createdAt", t."expiresAt", t."lastRequest",
      t."referenceId" AS "ownerId", u.name AS "ownerName", u.email AS "ownerEmail", u.role AS "ownerRole"
    FROM auth_token t LEFT JOIN auth_user u ON u.id = t."referenceId"
    WHERE ${condition} AND (t."expiresAt" IS NULL OR t."expiresAt" > now())
      AND (u.id IS NOT NULL OR t."referenceId" = ${ADMIN_TOKEN_ACTOR.id})
    ORDER BY t."createdAt" DESC, t.id`,
  );
}

/** A token is long and random, so a fast hash with no salt is enough. */
function hashOf(secret: string): string {
  return createHash("sha256").update(secret).digest("base64url");
}

function toToken(row: Row): Token {
  return {
    id: row.id,
    name: row.name,
    start: row.start,
    role: row.role,
    agent: row.agent,
    owner: { id: row.ownerId, name: row.ownerName ?? ADMIN_TOKEN_ACTOR.name },
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
    lastUsedAt: row.lastRequest?.toISOString() ?? null,
  };
}

/** Everyone's, unless an owner is given. */
export async function listTokens(ownerId?: string): Promise<Token[]> {
  return (await selectLive(ownerId === undefined ? Prisma.sql`true` : Prisma.sql`t."referenceId" = ${ownerId}`)).map(
    toToken,
  );
}

export async function tokensOfAgent(tx: Tx, agent: string): Promise<Token[]> {
  return (await selectLive(Prisma.sql`t.metadata::json ->> 'agent' = ${agent}`, tx)).map(toToken);
}

export async function findToken(id: string): Promise<Token | undefined> {
  return (await selectLive(Prisma.sql`t.id = ${id}`)).map(toToken)[0];
}

export type PresentedToken = Token & { ownerEmail: string; ownerRole: Role };

/** One read: the last use is written only now and then, or parallel requests would queue for the row. */
export async function verifyToken(secret: string): Promise<PresentedToken | null> {
  const [row] = await selectLive(Prisma.sql`t.key = ${hashOf(secret)}`);
  if (!row) return null;
  if (Date.now() - (row.lastRequest?.getTime() ?? 0) > LAST_USE_PRECISION_MS) {
    await db().apikey.updateMany({ where: { id: row.id }, data: { lastRequest: new Date() } });
  }
  return { ...toToken(row), ownerEmail: row.ownerEmail ?? "", ownerRole: row.ownerRole ?? "admin" };
}

export async function mintToken(
  { name, role, agent, seconds }: Pick<Token, "name" | "role" | "agent"> & { seconds: number | null },
  owner: Actor,
): Promise<{ id: string; key: string }> {
  const id = randomUUID();
  const key = PREFIX + generateRandomString(64, "a-z", "A-Z");
  const expiresAt = seconds === null ? null : new Date(Date.now() + seconds * 1000);
  const stored = { key: hashOf(key), start: key.slice(0, PREFIX.length + 4) };
  await db().$transaction(async (tx) => {
    const metadata = JSON.stringify({ role, agent });
    await tx.apikey.createMany({ data: { id, name, ...stored, referenceId: owner.id, metadata, expiresAt } });
    const details = { tokenId: id, role, ...(agent && { agent }), expiresAt: expiresAt?.toISOString() ?? null };
    await recordAudit(tx, { action: "token.created", actor: owner, subject: name, details });
  });
  return { id, key };
}

export async function deleteTokenIn(tx: Tx, { id, name, role, owner }: Token, actor: Actor): Promise<void> {
  const { count } = await tx.apikey.deleteMany({ where: { id } });
  const details = { tokenId: id, role, owner };
  if (count > 0) await recordAudit(tx, { action: "token.revoked", actor, subject: name, details });
}

export function deleteToken(token: Token, actor: Actor): Promise<void> {
  return db().$transaction((tx) => deleteTokenIn(tx, token, actor));
}
