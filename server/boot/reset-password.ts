import { misuse } from "@/server/cli/exit";
import { resetPassword } from "@/server/commands/reset-password";
import { userIdOf } from "@/server/store/passwords";
import { onMachine, openServersDatabase, unlockWithServersKey, unusable } from "./on-machine";

export function resetPasswordHere(email: string, password: string): Promise<number> {
  return onMachine(async (config, teardown) => {
    await openServersDatabase(config, teardown);
    const userId = await userIdOf(email).catch(unusable);
    if (!userId) throw misuse(`There is no user ${email}.`);
    // The audit entry is proved with the server's key.
    await unlockWithServersKey(config);
    return resetPassword(userId, password).catch(unusable);
  });
}
