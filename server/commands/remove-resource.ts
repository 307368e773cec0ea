import type { Actor } from "@/server/contract/access";
import type { ResourceKey } from "@/server/contract/apply";
import { WatchbillError } from "@/server/contract/errors";
import { findHead, liveResources } from "@/server/rules/plan-changes";
import { dependantsOf, resourceLabel } from "@/server/rules/resource-faults";
import { inTurn } from "@/server/store/in-turn";
import { announce } from "@/server/store/notices";
import { appendVersions, noSuchResource, readHeads } from "@/server/store/resource-versions";

export async function removeResource(key: ResourceKey, actor: Actor): Promise<void> {
  await inTurn("registry", async (tx) => {
    const heads = await readHeads(tx);
    const head = findHead(heads, key);
    if (!head?.resource) throw noSuchResource(key);
    const dependants = dependantsOf(key, liveResources(heads)).map(resourceLabel);
    if (dependants.length > 0) {
      throw new WatchbillError(
        "CONFLICT",
        `${resourceLabel(key)} is used by ${dependants.join(", ")}. Take it out there first.`,
      );
    }
    await appendVersions(tx, [{ ...key, version: head.version + 1, resource: null }], actor);
  });
  announce(["registry"]);
}
