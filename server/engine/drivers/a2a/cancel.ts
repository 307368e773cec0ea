import { openLink } from "@/server/connectors/agents/a2a/discover";
import { cancelTask } from "@/server/connectors/agents/a2a/follow";
import { AgentError } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { A2aConnector } from "@/server/contract/a2a";
import type { RemoteTask } from "@/server/rules/a2a/remote-task";
import { loadDelegation } from "@/server/store/delegations";
import { enqueue } from "@/server/store/jobs";
import { loadRemoteTask, saveRemoteTask } from "@/server/store/remote-tasks";
import { changeRun, type RunChange } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import { isAbandoned } from "./task";

const ATTEMPT_SECONDS = 10;
/** The wait before each further attempt. It also covers an attempt that a crash cuts short. */
const RETRY_SECONDS = [12, 30, 120, 600, 3600];

type Attempt = { connector: A2aConnector; task: RemoteTask; retryAt: Date | null };

async function beginAttempt(change: RunChange, delegationId: string, made: number): Promise<Attempt | null> {
  const { tx } = change;
  const [delegation, stored] = await Promise.all([loadDelegation(tx, delegationId), loadRemoteTask(tx, delegationId)]);
  if (!stored?.cancelAt || stored.task.cancelAttempts !== made || !isAbandoned(delegation)) return null;
  const { revision, agent } = delegation;
  const connector = (await change.pinnedRegistry(revision)).agents.get(agent)?.connector;
  if (connector?.type !== "a2a") throw new Error(`Revision ${revision} has no A2A agent ${agent}.`);
  const wait = RETRY_SECONDS[made];
  const [task, retryAt] = [
    { ...stored.task, cancelAttempts: made + 1 },
    wait ? new Date(Date.now() + wait * 1000) : null,
  ];
  saveRemoteTask(tx, delegationId, { task, cancelAt: retryAt });
  return { connector, task, retryAt };
}

async function requestCancel({ connector, task }: Attempt): Promise<{ cancelled: boolean; fault: string | null }> {
  const secrets = await readSecrets(secretNames(connector));
  const signal = AbortSignal.timeout(ATTEMPT_SECONDS * 1000);
  try {
    const link = await openLink(connector, secrets, signal);
    return { cancelled: await cancelTask(link, task.taskId, signal), fault: null };
  } catch (error) {
    if (error instanceof AgentError) return { cancelled: false, fault: error.message };
    if (signal.aborted) return { cancelled: false, fault: `No answer came within ${ATTEMPT_SECONDS} s.` };
    throw error;
  }
}

/** Cancels the remote task of a delegation that has ended or is stuck, after `made` earlier attempts. */
export async function cancelRemoteTask(runId: string, delegationId: string, made: number): Promise<void> {
  const attempt = await changeRun(runId, (change) => beginAttempt(change, delegationId, made));
  if (!attempt) return;
  const { task, retryAt } = attempt;
  const { cancelled, fault } = await requestCancel(attempt);
  await changeRun(runId, async (change) => {
    if (cancelled || fault) change.emit("remote.cancelled", { taskId: task.taskId, fault }, delegationId);
    if (!fault) saveRemoteTask(change.tx, delegationId, { task: { ...task, state: "over" }, cancelAt: null });
    else if (retryAt)
      await enqueue(change.tx, { name: "cancelRemoteTask", args: [runId, delegationId, made + 1] }, retryAt);
  });
}
