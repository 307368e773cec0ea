import type { Actor } from "@/server/contract/access";
import type { ResourceKey } from "@/server/contract/apply";
import { WatchbillError } from "@/server/contract/errors";
import type { Use } from "@/server/contract/uses";
import { findHead, type Head, liveResources } from "@/server/rules/plan-changes";
import { resourceLabel } from "@/server/rules/resource-faults";
import { usesInRegistry } from "@/server/rules/uses";
import { db, type PrismaTx } from "@/server/store/database";
import { inTurn } from "@/server/store/in-turn";
import { announce } from "@/server/store/notices";
import { appendVersions, noSuchResource, readHeads } from "@/server/store/resource-versions";
import { tokensOfAgent } from "@/server/store/tokens";
import { usesInWork } from "@/server/store/uses";

const USES_IN_MESSAGE = 10;

export async function findUses(key: ResourceKey, tx: PrismaTx = db()): Promise<{ head: Head; uses: Use[] }> {
  const heads = await readHeads(tx);
  const head = findHead(heads, key);
  if (!head?.resource) throw noSuchResource(key);
  const tokens = key.kind === "Agent" ? await tokensOfAgent(tx, key.name) : [];
  const uses: Use[] = [
    ...usesInRegistry(head.resource, liveResources(heads)),
    ...(await usesInWork(tx, key)),
    ...tokens.map(
      ({ name }): Use => ({ kind: "Token", name, how: "speaks for it, and is revoked with it", blocks: false }),
    ),
  ];
  return { head, uses };
}

function inUse(key: ResourceKey, uses: Use[]): WatchbillError {
  const blocking = uses.filter(({ blocks }) => blocks);
  const named = blocking.length > 0 ? blocking : uses;
  const labels = named.slice(0, USES_IN_MESSAGE).map(resourceLabel);
  if (named.length > labels.length) labels.push("and more");
  const advice = blocking.length > 0 ? "It cannot be deleted until that ends." : "Set force to delete it all the same.";
  return new WatchbillError("CONFLICT", `${resourceLabel(key)} is used by ${labels.join(", ")}. ${advice}`, [], {
    uses,
  });
}

export async function removeResource({ force, ...key }: ResourceKey & { force: boolean }, actor: Actor): Promise<void> {
  await inTurn("registry", async (tx) => {
    const { head, uses } = await findUses(key, tx);
    if (uses.some(({ blocks }) => blocks || !force)) throw inUse(key, uses);
    await appendVersions(tx, [{ ...key, version: head.version + 1, resource: null }], actor);
  });
  announce(["registry"]);
}
