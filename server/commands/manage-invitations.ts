import { randomBytes } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { v7 as newId } from "uuid";
import type { Actor } from "@/server/contract/access";
import type { User } from "@/server/contract/accounts";
import { WatchbillError } from "@/server/contract/errors";
import type { Acceptance, CreatedInvitation, Invitation, NewInvitation } from "@/server/contract/invitations";
import { DAY_MS } from "@/server/contract/time";
import { recordAudit } from "@/server/store/audit/record";
import { requirePermission } from "@/server/store/authority";
import type { PrismaTx } from "@/server/store/database";
import { inTurn } from "@/server/store/in-turn";
import { deleteInvitations, findInvitation, insertInvitation, withdrawInvitations } from "@/server/store/invitations";
import { addUser, refuseTakenEmail } from "./manage-users";

export async function invite(request: NewInvitation, by: Actor, publicUrl: string): Promise<CreatedInvitation> {
  const { email, role, expiresInDays } = request;
  const [token, now] = [randomBytes(32).toString("base64url"), Date.now()];
  const expiresAt = new Date(now + expiresInDays * DAY_MS).toISOString();
  const invitation = { id: newId(), email, role, invitedBy: by, createdAt: new Date(now).toISOString(), expiresAt };
  await inTurn("users", async (tx) => {
    await requirePermission(tx, by, "configure");
    await refuseTakenEmail(tx, email);
    await withdrawInvitations(tx, { email }, by);
    await insertInvitation(tx, invitation, token);
    await recordAudit(tx, { action: "invitation.created", actor: by, subject: email, details: { role, expiresAt } });
  });
  // A browser does not send the fragment, so the token stays out of every proxy's log.
  return { ...invitation, link: new URL(`/invite#${token}`, publicUrl).href };
}

export async function revokeInvitation(id: string, by: Actor): Promise<void> {
  const count = await inTurn("users", (tx) => withdrawInvitations(tx, { id }, by));
  if (count === 0) throw new WatchbillError("NOT_FOUND", "There is no such invitation. It may have been accepted.");
}

export async function readInvitation(token: string, tx?: PrismaTx): Promise<Invitation> {
  const invitation = await findInvitation(token, tx);
  if (!invitation) {
    throw new WatchbillError("NOT_FOUND", "This link has been used, revoked or cut short. Ask an admin for a new one.");
  }
  if (Date.parse(invitation.expiresAt) <= Date.now()) {
    throw new WatchbillError("NOT_FOUND", "This invitation has expired. Ask an admin for a new one.");
  }
  return invitation;
}

export async function acceptInvitation({ token, name, password }: Acceptance): Promise<User> {
  // Hashing is slow on purpose, so only the holder of a good link may cause it.
  await readInvitation(token);
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    const { id, email, role, invitedBy } = await readInvitation(token, tx);
    await deleteInvitations(tx, { id });
    const user = await addUser(tx, { name, email, role }, passwordHash);
    const actor = { id: user.id, name };
    await recordAudit(tx, { action: "invitation.accepted", actor, subject: email, details: { role, invitedBy } });
    return user;
  });
}
