import { randomUUID } from "node:crypto";
import { type Role, roleSchema } from "@/server/contract/access";
import type { NewUser, User } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import { db, type PrismaTx } from "./database";
import type { User as UserRow } from "./generated/client";

function toUser({ id, name, email, role, createdAt }: UserRow): User {
  return { id, name, email, role: roleSchema.parse(role), createdAt: createdAt.toISOString() };
}

export async function listUsers(): Promise<User[]> {
  return (await db().user.findMany({ orderBy: [{ createdAt: "asc" }, { id: "asc" }] })).map(toUser);
}

export async function readUser(tx: PrismaTx, id: string): Promise<User> {
  const row = await tx.user.findUnique({ where: { id } });
  if (!row) throw new WatchbillError("NOT_FOUND", "There is no such user.");
  return toUser(row);
}

export function countAdmins(tx: PrismaTx = db()): Promise<number> {
  return tx.user.count({ where: { role: "admin" } });
}

export async function isEmailTaken(tx: PrismaTx, email: string): Promise<boolean> {
  return (await tx.user.count({ where: { email } })) > 0;
}

/** Writes the rows that better-auth's sign-up would, but inside the caller's transaction. */
export async function insertUser(
  tx: PrismaTx,
  { name, email, role }: Omit<NewUser, "password">,
  passwordHash: string,
): Promise<User> {
  const id = randomUUID();
  const account = { id: randomUUID(), accountId: id, providerId: "credential", password: passwordHash };
  return toUser(await tx.user.create({ data: { id, name, email, role, accounts: { create: account } } }));
}

export async function updateRole(tx: PrismaTx, id: string, role: Role): Promise<User> {
  return toUser(await tx.user.update({ where: { id }, data: { role } }));
}

export async function deleteUser(tx: PrismaTx, id: string): Promise<void> {
  await tx.user.delete({ where: { id } });
}
