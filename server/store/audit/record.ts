import { randomUUID } from "node:crypto";
import type { Rewrite } from "@/server/contract/audit";
import type { JsonObject } from "@/server/contract/values";
import { digestOf } from "@/server/rules/audit/chain";
import type { AuditRecord } from "@/server/rules/audit/from-event";
import { type Queryable, write } from "../database";
import { insertion } from "../row-sql";
import { proofOf } from "./keys";

/** Needs no lock and reads nothing: the row joins the chain later. */
export function unsealedRow(record: AuditRecord, rewrote: Rewrite[] | null = null): object {
  const { action, actor, subject, runId = null, at = new Date().toISOString() } = record;
  const content = { salt: randomUUID(), subject, details: (record.details ?? {}) as JsonObject };
  const fixed = {
    id: randomUUID(),
    at,
    action,
    runId: runId?.toLowerCase() ?? null,
    digest: digestOf(content),
    rewrote,
  };
  const proof = proofOf({ ...fixed, actor: actor && { id: actor.id, name: actor.name } });
  return { ...fixed, ...content, actorId: actor?.id ?? null, actorName: actor?.name ?? null, proof };
}

/** Call it in the transaction that makes the change. A run's events are recorded by `RunChange` itself. */
export async function recordAudit(on: Queryable, ...records: AuditRecord[]): Promise<void> {
  const rows = records.map((record) => unsealedRow(record));
  if (rows.length > 0) await write(on, insertion("audit_entry", rows));
}

export function recordRedaction(
  on: Queryable,
  record: Pick<AuditRecord, "actor" | "runId" | "details">,
  rewrote: Rewrite[],
): Promise<void> {
  const row = unsealedRow({ ...record, action: "run.redacted", subject: null }, rewrote);
  return write(on, insertion("audit_entry", [row]));
}
