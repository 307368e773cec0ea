import { secretsOfResource } from "@/server/connectors/secret-values";
import { SYSTEM_ACTOR } from "@/server/contract/accounts";
import { sameJson } from "@/server/contract/values";
import { hideCredentials } from "@/server/rules/credentials/in-resource";
import { SecretNamer, stemOf } from "@/server/rules/credentials/secret-namer";
import type { PrismaTx } from "@/server/store/database";
import { inTurn } from "@/server/store/in-turn";
import { type Exposed, markExposed } from "@/server/store/redaction/exposed";
import { readConnectionSettings, rewriteVersion } from "@/server/store/resource-versions";
import { addSecrets, readSecretsStartingWith } from "@/server/store/secrets";

type Hidden<Spec> = { resources: Spec[]; secrets: ReadonlyMap<string, string> };

/** The resources as they may be stored, and the new secrets that must be stored with them. It writes nothing. */
export async function withoutCredentials<Spec extends { name: string }>(
  tx: PrismaTx,
  given: Spec[],
): Promise<Hidden<Spec>> {
  const stems = new Set<string>();
  for (const resource of given) {
    hideCredentials(resource, (label) => {
      stems.add(stemOf(label));
      return stemOf(label);
    });
  }
  if (stems.size === 0) return { resources: given, secrets: new Map() };
  const referenced = [...given, ...(await readConnectionSettings(tx))].flatMap(secretsOfResource);
  const namer = new SecretNamer(await readSecretsStartingWith(tx, [...stems]), new Set(referenced));
  return { resources: given.map((resource) => hideCredentials(resource, namer.keep)), secrets: namer.added };
}

/**
 * Moves the plain credentials of every stored version into secrets, and returns how many versions had any. It runs at
 * each start, before anything reads the registry: a migration could not do it, as SQL does not have the key.
 */
export function moveStoredCredentials(): Promise<number> {
  return inTurn("registry", async (tx) => {
    const stored = await readConnectionSettings(tx);
    const { resources, secrets } = await withoutCredentials(tx, stored);
    await addSecrets(tx, secrets, SYSTEM_ACTOR);
    const changed = resources.filter((settings, index) => !sameJson(settings, stored[index]));
    for (const settings of changed) await rewriteVersion(tx, settings);
    const exposed = changed.flatMap((settings) => {
      const quotedIn: Exposed["quotedIn"] = settings.kind === "Notifier" ? "deliveries" : "runs";
      return secretsOfResource(settings).map((name) => ({ name, quotedIn }));
    });
    await markExposed(
      tx,
      exposed.filter(({ name }) => secrets.has(name)),
    );
    return changed.length;
  });
}
