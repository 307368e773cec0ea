import type { RemoteTask } from "@/server/rules/a2a/remote-task";
import { sql } from "./database";
import type { RunTx } from "./transaction";

export type StoredRemoteTask = { task: RemoteTask; cancelAt: Date | null };

export async function loadRemoteTask(tx: RunTx, delegationId: string): Promise<StoredRemoteTask | undefined> {
  const [stored] = await tx.read<StoredRemoteTask>(
    sql`SELECT task, "cancelAt" FROM remote_task WHERE "delegationId" = ${delegationId}::uuid`,
  );
  return stored;
}

export function saveRemoteTask(tx: RunTx, delegationId: string, { task, cancelAt }: StoredRemoteTask): void {
  tx.queue(
    sql`INSERT INTO remote_task VALUES (${delegationId}::uuid, ${task}::jsonb, ${cancelAt}::timestamptz)
    ON CONFLICT ("delegationId") DO UPDATE SET task = excluded.task, "cancelAt" = excluded."cancelAt"`,
  );
}

export function deleteRemoteTask(tx: RunTx, delegationId: string): void {
  tx.queue(sql`DELETE FROM remote_task WHERE "delegationId" = ${delegationId}::uuid`);
}
