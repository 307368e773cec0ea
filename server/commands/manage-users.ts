import { hashPassword } from "better-auth/crypto";
import type { Actor, Role } from "@/server/contract/access";
import type { NewUser, User } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import { recordAudit } from "@/server/store/audit/record";
import { requirePermission } from "@/server/store/authority";
import type { PrismaTx } from "@/server/store/database";
import { db } from "@/server/store/database";
import { inTurn } from "@/server/store/in-turn";
import { withdrawInvitations } from "@/server/store/invitations";
import { deleteTokens, tokensMadeBy } from "@/server/store/tokens";
import { countAdmins, deleteUser, insertUser, isEmailTaken, readUser, updateRole } from "@/server/store/users";
import { endLapsedAuthority } from "./end-authority";

export async function refuseTakenEmail(tx: PrismaTx, email: string): Promise<void> {
  if (await isEmailTaken(tx, email)) {
    const message = "already belongs to a user";
    throw new WatchbillError("CONFLICT", `${email} ${message}.`, [{ path: "email", message }]);
  }
}

/** Without an actor, the user has signed themselves up. */
export async function addUser(
  tx: PrismaTx,
  user: Omit<NewUser, "password">,
  passwordHash: string,
  actor?: Actor,
): Promise<User> {
  await refuseTakenEmail(tx, user.email);
  await withdrawInvitations(tx, { email: user.email }, actor ?? null);
  const added = await insertUser(tx, user, passwordHash);
  const { id, name, email, role } = added;
  const details = { userId: id, name, role };
  await recordAudit(tx, { action: "user.created", actor: actor ?? { id, name }, subject: email, details });
  return added;
}

async function refuseLastAdmin(tx: PrismaTx, user: User): Promise<void> {
  if (user.role === "admin" && (await countAdmins(tx)) === 1) {
    throw new WatchbillError("CONFLICT", `${user.name} is the last admin. Make someone else an admin first.`);
  }
}

export async function createUser({ password, ...user }: NewUser, actor: Actor): Promise<User> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    await requirePermission(tx, actor, "configure");
    return addUser(tx, user, passwordHash, actor);
  });
}

export async function createFirstAdmin({ password, ...user }: Omit<NewUser, "role">): Promise<User> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    if ((await countAdmins(tx)) > 0)
      throw new WatchbillError("CONFLICT", "Watchbill already has an admin. Sign in instead.");
    return addUser(tx, { ...user, role: "admin" }, passwordHash);
  });
}

export async function setUserRole(id: string, role: Role, actor: Actor): Promise<User> {
  const changed = await inTurn("users", async (tx) => {
    await requirePermission(tx, actor, "configure");
    const user = await readUser(tx, id);
    if (role !== "admin") {
      await refuseLastAdmin(tx, user);
      await withdrawInvitations(tx, { inviterId: id }, actor);
    }
    const details = { userId: id, from: user.role, to: role };
    if (role !== user.role) await recordAudit(tx, { action: "user.role_changed", actor, subject: user.email, details });
    return updateRole(tx, id, role);
  });
  await endLapsedAuthority(actor);
  return changed;
}

export async function removeUser(id: string, actor: Actor): Promise<void> {
  await inTurn("users", async (tx) => {
    await requirePermission(tx, actor, "configure");
    const user = await readUser(tx, id);
    await refuseLastAdmin(tx, user);
    await withdrawInvitations(tx, { inviterId: id }, actor);
    const own = (await tokensMadeBy(tx, id)).filter(({ agent }) => !agent);
    await deleteTokens(tx, own, actor);
    await deleteUser(tx, id);
    const details = { userId: id, name: user.name, role: user.role };
    await recordAudit(tx, { action: "user.removed", actor, subject: user.email, details });
  });
  await endLapsedAuthority(actor);
}

/** better-auth has stored the password by now, in a transaction of its own. */
export function notePasswordChange({ id, name, email }: Pick<User, "id" | "name" | "email">): Promise<void> {
  return recordAudit(db(), {
    action: "user.password_changed",
    actor: { id, name },
    subject: email,
    details: { userId: id },
  });
}
