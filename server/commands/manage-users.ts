import { hashPassword } from "better-auth/crypto";
import type { Role } from "@/server/contract/access";
import type { NewUser, User } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import type { Tx } from "@/server/store/database";
import { inTurn } from "@/server/store/in-turn";
import { countAdmins, deleteUser, insertUser, isEmailTaken, readUser, updateRole } from "@/server/store/users";

async function addUser(tx: Tx, user: Omit<NewUser, "password">, passwordHash: string): Promise<User> {
  if (await isEmailTaken(tx, user.email)) {
    const message = "already belongs to a user";
    throw new WatchbillError("CONFLICT", `${user.email} ${message}.`, [{ path: "email", message }]);
  }
  return insertUser(tx, user, passwordHash);
}

async function refuseLastAdmin(tx: Tx, user: User): Promise<void> {
  if (user.role === "admin" && (await countAdmins(tx)) === 1) {
    throw new WatchbillError("CONFLICT", `${user.name} is the last admin. Make someone else an admin first.`);
  }
}

export async function createUser({ password, ...user }: NewUser): Promise<User> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", (tx) => addUser(tx, user, passwordHash));
}

export async function createFirstAdmin({ password, ...user }: Omit<NewUser, "role">): Promise<User> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    if ((await countAdmins(tx)) > 0)
      throw new WatchbillError("CONFLICT", "Watchbill already has an admin. Sign in instead.");
    return addUser(tx, { ...user, role: "admin" }, passwordHash);
  });
}

export function setUserRole(id: string, role: Role): Promise<User> {
  return inTurn("users", async (tx) => {
    const user = await readUser(tx, id);
    if (role !== "admin") await refuseLastAdmin(tx, user);
    return updateRole(tx, id, role);
  });
}

export function removeUser(id: string): Promise<void> {
  return inTurn("users", async (tx) => {
    await refuseLastAdmin(tx, await readUser(tx, id));
    await deleteUser(tx, id);
  });
}
