import { createHmac } from "node:crypto";
import { endLapsedAuthority } from "@/server/commands/end-authority";
import { moveStoredCredentials } from "@/server/commands/keep-credentials";
import { redactExposed } from "@/server/commands/redact-exposed";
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

/** It reads every event, so the start does not wait for it. Returns what stops it. */
export function startRedactingExposed(): () => Promise<void> {
  const stop = new AbortController();
  const redacting = redactExposed(stop.signal).catch((err: unknown) =>
    log.error({ err }, "could not redact the runs that quoted credentials; the next start tries again"),
  );
  return () => {
    stop.abort();
    return redacting;
  };
}
