import type { AuditEntry } from "@/server/contract/audit";
import type { Tx } from "../database";
import { Prisma } from "../generated/client";

export type StoredEntry = { arrival: bigint; proof: string | null; entry: AuditEntry };

/** Read as text, so that no driver reinterprets a value on its way to being hashed. */
export async function selectEntries(tx: Tx, rest: Prisma.Sql): Promise<StoredEntry[]> {
  const rows = await tx.$queryRaw<{ arrival: bigint; proof: string | null; json: string }[]>(Prisma.sql`
    SELECT arrival, proof, json_build_object(
      'seq', seq, 'id', id, 'at', to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), 'action', action,
      'actor', CASE WHEN num_nonnulls("actorId", "actorName") > 0 THEN json_build_object('id', "actorId", 'name', "actorName") END,
      'runId', "runId", 'subject', subject, 'details', details, 'redacted', redacted, 'rewrote', rewrote,
      'salt', salt, 'digest', digest, 'previous', previous, 'hash', hash)::text AS json
    FROM audit_entry ${rest}`);
  return rows.map(({ arrival, proof, json }) => ({ arrival, proof, entry: JSON.parse(json) as AuditEntry }));
}
