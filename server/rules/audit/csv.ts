import type { AuditEntry } from "@/server/contract/audit";
import { csvHeader, csvRows } from "../spreadsheet";

export const CSV_HEADER = csvHeader([
  "seq",
  "at",
  "action",
  "actor",
  "actorId",
  "runId",
  "subject",
  "details",
  "redacted",
  "hash",
]);

export function csvLines(entries: AuditEntry[]): string {
  const rows = entries.map(({ seq, at, action, actor, runId, subject, details, redacted, hash }) => [
    seq,
    at,
    action,
    actor?.name,
    actor?.id,
    runId,
    subject,
    JSON.stringify(details),
    redacted,
    hash,
  ]);
  return csvRows(rows);
}
