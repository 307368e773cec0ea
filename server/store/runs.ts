import type { RunRequest } from "@/server/contract/run-request";
import { db, type Tx } from "./database";

export async function loadRequest(tx: Tx, id: string): Promise<RunRequest> {
  const { request } = await tx.run.findUniqueOrThrow({ where: { id }, select: { request: true } });
  return request as RunRequest;
}

export function findRunByKey(idempotencyKey: string): Promise<{ id: string; request: unknown } | null> {
  return db().run.findUnique({ where: { idempotencyKey }, select: { id: true, request: true } });
}
