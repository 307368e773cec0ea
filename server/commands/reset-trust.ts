import type { Actor } from "@/server/contract/access";
import { rounded } from "@/server/rules/monitors";
import { thresholdsFor } from "@/server/rules/registry";
import { trustScore } from "@/server/rules/trust";
import { recordAudit } from "@/server/store/audit/record";
import { db } from "@/server/store/database";
import { announce } from "@/server/store/notices";
import { currentRegistry } from "@/server/store/registry";
import { readResource } from "@/server/store/resource-versions";
import { forgetTrust } from "@/server/store/trust";

/** The audit log keeps the scores that there were, and the runs' logs keep how they came about. */
export async function resetTrust(name: string, reason: string, actor: Actor): Promise<void> {
  await readResource("Agent", name);
  const settings = thresholdsFor(await currentRegistry(), name).trust;
  await db().$transaction(async (tx) => {
    const was = (await forgetTrust(tx, name)).map(({ capability, record }) => ({
      capability,
      score: rounded(trustScore(record, settings, Date.now())),
      samples: record.samples,
    }));
    await recordAudit(tx, { action: "trust.reset", actor, subject: name, details: { reason, was } });
  });
  announce(["registry", "runs"]);
}
