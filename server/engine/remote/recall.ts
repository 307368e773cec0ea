import { openLink } from "@/server/connectors/agents/a2a/discover";
import { cancelTask } from "@/server/connectors/agents/a2a/follow";
import { AgentError } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { A2aConnector } from "@/server/contract/a2a";
import type { RemoteTask } from "@/server/rules/a2a/remote-task";
import { loadDelegation, updateDelegation } from "@/server/store/delegations";
import { changeRun, type RunChange } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import { isAbandoned, storeRemote } from "./store-remote";

const ATTEMPT_SECONDS = 10;
/** The wait before each further attempt. It also covers an attempt that a crash cuts short. */
const RETRY_SECONDS = [12, 30, 120, 600, 3600];

type Claim = { connector: A2aConnector; remote: RemoteTask };

async function claim(change: RunChange, delegationId: string): Promise<Claim | null> {
  const delegation = await loadDelegation(change.tx, delegationId);
  const { recallAt, revision, agent } = delegation;
  if (!delegation.remote || !recallAt || recallAt > new Date() || !isAbandoned(delegation)) return null;
  const connector = (await change.pinnedRegistry(revision)).agents.get(agent)?.connector;
  if (connector?.type !== "a2a") throw new Error(`Revision ${revision} has no A2A agent ${agent}.`);
  const made = delegation.remote.cancelAttempts;
  const wait = RETRY_SECONDS[made];
  const remote = { ...delegation.remote, cancelAttempts: made + 1 };
  await updateDelegation(change.tx, delegation, { remote, recallAt: wait ? new Date(Date.now() + wait * 1000) : null });
  return { connector, remote };
}

async function attempt({ connector, remote }: Claim): Promise<{ cancelled: boolean; fault: string | null }> {
  const secrets = await readSecrets(secretNames(connector));
  const signal = AbortSignal.timeout(ATTEMPT_SECONDS * 1000);
  try {
    const link = await openLink(connector, secrets, signal);
    return { cancelled: await cancelTask(link, remote.taskId, signal), fault: null };
  } catch (error) {
    if (error instanceof AgentError) return { cancelled: false, fault: error.message };
    if (signal.aborted) return { cancelled: false, fault: `No answer came within ${ATTEMPT_SECONDS} s.` };
    throw error;
  }
}

/** Cancels the remote task of a delegation that has ended or is stuck. Safe to start twice at once. */
export async function recallRemoteTask(runId: string, delegationId: string): Promise<void> {
  const claimed = await changeRun(runId, (change) => claim(change, delegationId));
  if (!claimed) return;
  const { cancelled, fault } = await attempt(claimed);
  await changeRun(runId, async (change) => {
    const { remote } = claimed;
    if (cancelled || fault) change.emit("remote.cancelled", { taskId: remote.taskId, fault }, delegationId);
    if (!fault) await storeRemote(change, await loadDelegation(change.tx, delegationId), { ...remote, state: "over" });
  });
}
