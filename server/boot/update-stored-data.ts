import { moveStoredCredentials } from "@/server/commands/keep-credentials";
import { log } from "@/server/log";

/** What a migration cannot do, for want of the key. Each step finds nothing to do when the data is up to date. */
export async function updateStoredData(): Promise<void> {
  const versions = await moveStoredCredentials();
  if (versions > 0) {
    log.warn(
      { versions },
      "moved plain credentials into secrets; every role could read them until now, so rotate them",
    );
  }
}
