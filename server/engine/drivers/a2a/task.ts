import { isOpen, type RemoteTask } from "@/server/rules/a2a/remote-task";
import { deleteRemoteTask, loadRemoteTask, saveRemoteTask } from "@/server/store/remote-tasks";
import type { DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";

export async function taskOf({ tx }: RunChange, { id }: DelegationRow): Promise<RemoteTask | null> {
  return (await loadRemoteTask(tx, id))?.task ?? null;
}

/** Whether nobody will use the result of the delegation's remote task. */
export function isAbandoned({ state, waitingFor }: DelegationRow): boolean {
  return state === "ended" || waitingFor === "stuck";
}

/** An open task is due to be cancelled as soon as its delegation abandons it, which may have happened already. */
export function storeTask(change: RunChange, delegation: DelegationRow, task: RemoteTask | null): void {
  const { runId, id } = delegation;
  if (task) saveRemoteTask(change.tx, id, { task, cancelAt: isOpen(task) ? new Date(0) : null });
  else deleteRemoteTask(change.tx, id);
  if (isOpen(task) && isAbandoned(delegation))
    change.notify({ type: "job", job: { name: "cancelRemoteTask", args: [runId, id, task.cancelAttempts] } });
}
