import type { Verification } from "@/server/contract/audit";
import { AuditVerifier } from "@/server/rules/audit/verifier";
import { readAudit } from "@/server/store/audit/read";

export function verifyAudit(head?: string): Promise<Verification> {
  return readAudit({}, async (header, batches) => {
    const verifier = new AuditVerifier(header, { head });
    for await (const entries of batches) for (const entry of entries) verifier.add(entry);
    return verifier.finish();
  });
}
