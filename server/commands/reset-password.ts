import { hashPassword } from "better-auth/crypto";
import { MACHINE_ACTOR } from "@/server/contract/accounts";
import { recordAudit } from "@/server/store/audit/record";
import { inTurn } from "@/server/store/in-turn";
import { replacePassword } from "@/server/store/passwords";
import { readUser } from "@/server/store/users";

/** Returns how many sessions it ended. */
export async function resetPassword(userId: string, password: string): Promise<number> {
  const passwordHash = await hashPassword(password);
  return inTurn("users", async (tx) => {
    const user = await readUser(tx, userId);
    const sessions = await replacePassword(tx, user, passwordHash);
    const details = { userId, sessions };
    await recordAudit(tx, { action: "user.password_reset", actor: MACHINE_ACTOR, subject: user.email, details });
    return sessions;
  });
}
