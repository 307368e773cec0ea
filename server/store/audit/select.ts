import type { AuditEntry } from "@/server/contract/audit";
import { type Queryable, read } from "../database";
import { Prisma } from "../generated/client";

export type StoredEntry = { arrival: string; proof: string | null; entry: AuditEntry };

/** Read as text, so that no driver reinterprets a value on its way to being hashed. */
export async function selectEntries(on: Queryable, rest: Prisma.Sql): Promise<StoredEntry[]> {
  const rows = await read<{ position: string; proof: string | null; json: string }>(
    on,
    Prisma.sql`
    SELECT arrival::text AS position, proof, json_build_object(
      'seq', seq, 'id', id, 'at', to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), 'action', action,
      'actor', CASE WHEN num_nonnulls("actorId", "actorName") > 0 THEN json_build_object('id', "actorId", 'name', "actorName") END,
      'runId', "runId", 'subject', subject, 'details', details, 'redacted', redacted, 'rewrote', rewrote,
      'salt', salt, 'digest', digest, 'previous', previous, 'hash', hash)::text AS json
    FROM audit_entry ${rest}`,
  );
  return rows.map(({ position, proof, json }) => ({ arrival: position, proof, entry: JSON.parse(json) as AuditEntry }));
}
