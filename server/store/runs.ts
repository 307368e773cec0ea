import type { RunRequest } from "@/server/contract/run-request";
import { db, read, sql, type Tx } from "./database";

export async function loadRequest(tx: Tx, id: string): Promise<RunRequest> {
  const [run] = await read<{ request: RunRequest }>(tx, sql`SELECT request FROM run WHERE id = ${id}::uuid`);
  if (!run) throw new Error(`There is no run ${id}.`);
  return run.request;
}

export function findRunByKey(idempotencyKey: string): Promise<{ id: string; request: unknown } | null> {
  return db().run.findUnique({ where: { idempotencyKey }, select: { id: true, request: true } });
}
