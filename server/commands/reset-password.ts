import { hashPassword } from "better-auth/crypto";
import type { Actor } from "@/server/contract/access";
import { recordAudit } from "@/server/store/audit/record";
import { inTurn } from "@/server/store/in-turn";
import { replacePassword } from "@/server/store/passwords";
import { readUser } from "@/server/store/users";

/** Nobody is signed in: the authority is access to the server's machine. */
const MACHINE: Actor = { id: "server-machine", name: "Command on the server's machine" };

/** Returns how many sessions it ended. */
export async function resetPassword(userId: string, password: string): Promise<number> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    const user = await readUser(tx, userId);
    const sessions = await replacePassword(tx, user, passwordHash);
    const details = { userId, sessions };
    await recordAudit(tx, { action: "user.password_reset", actor: MACHINE, subject: user.email, details });
    return sessions;
  });
}
