import { createHmac } from "node:crypto";
import { endLapsedAuthority } from "@/server/commands/end-authority";
import { moveStoredCredentials } from "@/server/commands/keep-credentials";
import { SYSTEM_ACTOR } from "@/server/contract/accounts";
import { log } from "@/server/log";
import { inTurn } from "@/server/store/in-turn";
import { deleteTokensOfDeletedAgents, setAdminKey } from "@/server/store/tokens";

/** What a migration cannot do, for want of the key. Each step finds nothing to do when the data is up to date. */
export async function updateStoredData(secret: string, adminToken: string | undefined): Promise<void> {
  const versions = await moveStoredCredentials();
  if (versions > 0) {
    log.warn(
      { versions },
      "moved plain credentials into secrets; every role could read them until now, so rotate them",
    );
  }
  await setAdminKey(adminToken ? createHmac("sha256", secret).update(`admin token ${adminToken}`).digest("hex") : null);
  await inTurn("registry", (tx) => deleteTokensOfDeletedAgents(tx, SYSTEM_ACTOR));
  await endLapsedAuthority(SYSTEM_ACTOR);
}
