import type { Expected } from "@/server/contract/agent-tests";
import type { RunRequest } from "@/server/contract/run-request";
import { db, type Queryable, read, sql } from "./database";
import type { RunTx } from "./transaction";

export async function loadRequest(on: Queryable, id: string): Promise<RunRequest> {
  const [run] = await read<{ request: RunRequest }>(on, sql`SELECT request FROM run WHERE id = ${id}::uuid`);
  if (!run) throw new Error(`There is no run ${id}.`);
  return run.request;
}

/** What the run's answer must be, if it carries out a test task. */
export async function loadExpected(tx: RunTx, id: string): Promise<Expected | null> {
  const [run] = await tx.read<{ expect: Expected | null }>(sql`SELECT expect FROM run WHERE id = ${id}::uuid`);
  return run?.expect ?? null;
}

/** How an `idempotencyKey` is kept once its run no longer has it: as a hash, since it may hold what the run was deleted for. */
export function spentKeyOf(key: ReturnType<typeof sql>): ReturnType<typeof sql> {
  return sql`'run:' || encode(sha256(convert_to(${key}, 'UTF8')), 'hex')`;
}

export type KeyedRun = { id: string; request: RunRequest; prunedAt: null } | { prunedAt: Date };

/** One statement, so that pruning meanwhile cannot hide the key. */
export async function findRunByKey(idempotencyKey: string): Promise<KeyedRun | undefined> {
  const [run] = await read<KeyedRun>(
    db(),
    sql`SELECT id, request, NULL::timestamptz AS "prunedAt" FROM run WHERE "idempotencyKey" = ${idempotencyKey}
    UNION ALL SELECT NULL, NULL, "prunedAt" FROM spent_key WHERE key = ${spentKeyOf(sql`${idempotencyKey}`)}`,
  );
  return run;
}

/** If the run's `idempotencyKey` must go, it is kept as spent, so that it cannot start the run again. */
export async function spendKeyIf(tx: RunTx, id: string, mustGo: (key: string) => boolean): Promise<void> {
  const [run] = await tx.read<{ key: string | null }>(
    sql`SELECT "idempotencyKey" AS key FROM run WHERE id = ${id}::uuid`,
  );
  if (!run?.key || !mustGo(run.key)) return;
  tx.queue(
    sql`INSERT INTO spent_key (key) SELECT ${spentKeyOf(sql`"idempotencyKey"`)} FROM run WHERE id = ${id}::uuid`,
  );
}
