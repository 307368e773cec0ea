import Papa from "papaparse";
import type { AuditEntry } from "@/server/contract/audit";

/** Papa's own pattern misses a formula that has several lines, or that starts after white space. */
const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** The byte-order mark makes Excel read UTF-8. */
export const CSV_HEADER = "\uFEFFseq,at,action,actor,actorId,runId,subject,details,redacted,hash\r\n";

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
  return `${Papa.unparse(rows, { quotes: true, escapeFormulae: FORMULA })}\r\n`;
}
