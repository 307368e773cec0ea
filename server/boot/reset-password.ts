import { existsSync } from "node:fs";
import { join } from "node:path";
import { CommandError, EXIT, misuse } from "@/server/cli/exit";
import { resetPassword } from "@/server/commands/reset-password";
import { log } from "@/server/log";
import { closeDatabase, openDatabase } from "@/server/store/database";
import { userIdOf } from "@/server/store/passwords";
import { type Config, readConfig } from "./config";
import { reachPrivatePostgres } from "./postgres/reach-private-postgres";
import { causeOf, StartError } from "./start-error";
import { Teardown } from "./teardown";
import { unlock } from "./unlock";

async function open({ databaseUrl, dataDir }: Config, teardown: Teardown): Promise<void> {
  if (databaseUrl) openDatabase(databaseUrl);
  else {
    const postgres = await reachPrivatePostgres(dataDir);
    teardown.add(postgres.stop);
    openDatabase(postgres.url);
  }
  teardown.add(closeDatabase);
}

/** Prisma's messages quote the call first and give the cause last. */
function unusable(error: unknown): never {
  const cause = causeOf(error).trim().split("\n").at(-1);
  throw new StartError(`Cannot use the database (${cause}); check that these are the server's settings and version.`);
}

/** Works on the database itself, and never migrates it: an older server may be running on it. */
export async function resetPasswordHere(email: string, password: string): Promise<number> {
  const teardown = new Teardown();
  try {
    const config = readConfig(process.env);
    log.level = "silent";
    await open(config, teardown);
    const userId = await userIdOf(email).catch(unusable);
    if (!userId) throw misuse(`There is no user ${email}.`);
    // The audit entry is proved with the server's key.
    if (!config.secret && !existsSync(join(config.dataDir, "secret"))) {
      throw new StartError(
        `There is no key in ${config.dataDir}; set the server's WATCHBILL_SECRET or WATCHBILL_DATA_DIR.`,
      );
    }
    await unlock(config);
    return await resetPassword(userId, password).catch(unusable);
  } catch (error) {
    throw error instanceof StartError ? new CommandError(EXIT.unavailable, error.message) : error;
  } finally {
    await teardown.run();
  }
}
