import { LONG_OUTAGE_MS, nextTry, providerOf } from "@/server/rules/providers";
import {
  closeBreaker,
  deleteWait,
  isOutageReported,
  loadBreaker,
  loadWait,
  openBreaker,
  pauseBreaker,
  saveWait,
} from "@/server/store/breakers";
import { updateDelegation } from "@/server/store/delegations";
import { changeRun } from "@/server/store/run-change";
import { wake } from "../context/waiting";
import { agentOf, loadWork, type Progress, type Work } from "../context/work";
import { escalate, voidEscalations } from "../inbox/items";
import { tryRedirect } from "./intervene";

// A provider's breaker opens when a turn gives up on it. Work for it then goes to another agent, or waits. The reconciler
// lets one waiting delegation try now and then, and the first answer closes the breaker, which lets the rest go.

function atBreaker({ change }: Work, key: string, act: () => void): void {
  change.atLast(`outage ${key}`, async () => act());
}

/** Resolves to the item's id, if it raises one. */
async function reportIfLong(
  work: Work,
  { provider, since }: { provider: string; since: Date },
  cause: string,
): Promise<string | null> {
  const ms = Date.now() - since.getTime();
  if (ms < LONG_OUTAGE_MS || (await isOutageReported(work.change.tx, provider))) return null;
  const reason =
    `${provider} has not answered for ${Math.floor(ms / 60_000)} minutes. ${cause} ` +
    "This task, and every other that waits for it, carries on by itself when it does.";
  return escalate(work, { kind: "stuck", reason, carriesOn: true });
}

async function goAroundOrWait(work: Work, cause: string, retryAt: (since: Date) => Date): Promise<Progress> {
  const { change, delegation } = work;
  const { key, provider } = providerOf(agentOf(work));
  const down = [...(await change.pinnedRegistry()).agents.values()]
    .filter((agent) => providerOf(agent).key === key || change.outages.has(providerOf(agent).key))
    .map(({ name }) => name);
  const breach = { reason: "agent_error", message: cause, observed: null, threshold: null } as const;
  if (await tryRedirect(work, breach, { blameless: true }, down)) return "ended";

  const earlier = delegation.delayed ? await loadWait(change.tx, delegation.id) : undefined;
  const wait = earlier ?? { delegationId: delegation.id, key, provider, since: new Date(), escalationId: null };
  saveWait(change.tx, {
    ...wait,
    retryAt: retryAt(wait.since),
    escalationId: wait.escalationId ?? (await reportIfLong(work, wait, cause)),
  });
  if (!earlier) change.emit("delegation.delayed", { provider, cause }, delegation.id);
  updateDelegation(change.tx, delegation, { waitingFor: "outage", delayed: true, retryCount: 0 });
  change.notify({ type: "changed", topics: ["runs"] });
  return "wait";
}

/** Before a turn. A delegation that is `delayed` and has got this far has been let through to try. */
export async function checkBreaker(work: Work): Promise<Progress> {
  const { change, delegation } = work;
  const { key } = providerOf(agentOf(work));
  const breaker = change.outages.has(key) && !delegation.delayed ? await loadBreaker(change.tx, key) : undefined;
  return breaker ? goAroundOrWait(work, breaker.cause, (since) => since) : "go";
}

/** After a turn that gave up. One that fails again while others get answers has a fault of its own, and stops nobody. */
export async function meetOutage(work: Work, cause: string, askedMs?: number): Promise<void> {
  const { change, delegation } = work;
  const provider = providerOf(agentOf(work));
  const isOpen = change.outages.has(provider.key);
  const retryAt = (since: Date): Date => nextTry(since, Date.now(), askedMs);
  if (isOpen || !delegation.delayed)
    atBreaker(work, provider.key, () => openBreaker(change.tx, provider, cause, retryAt(new Date()), !isOpen));
  await goAroundOrWait(work, cause, retryAt);
}

async function endWait({ change, delegation }: Work): Promise<void> {
  const wait = await loadWait(change.tx, delegation.id);
  if (wait?.escalationId) await voidEscalations(change, { id: wait.escalationId }, "The provider is answering again");
  deleteWait(change.tx, delegation.id);
  updateDelegation(change.tx, delegation, { delayed: false });
}

/** After a turn to which the provider gave any answer. */
export async function noteProviderAnswered(work: Work): Promise<void> {
  const { change, delegation } = work;
  const { key } = providerOf(agentOf(work));
  if (change.outages.has(key)) atBreaker(work, key, () => closeBreaker(change.tx, key));
  if (delegation.delayed) await endWait(work);
}

export function retryProvider(runId: string, delegationId: string): Promise<void> {
  return changeRun(runId, async (change) => {
    const [work, wait] = await Promise.all([loadWork(change, delegationId), loadWait(change.tx, delegationId)]);
    const { delegation } = work;
    if (delegation.state === "ended") return endWait(work);
    if (!wait || delegation.waitingFor !== "outage") return;

    const breaker = await loadBreaker(change.tx, wait.key);
    if (breaker && breaker.retryAt > new Date()) return;
    if (breaker) atBreaker(work, wait.key, () => pauseBreaker(change.tx, wait.key, nextTry(breaker.since, Date.now())));
    updateDelegation(change.tx, delegation, { waitingFor: null });
    wake(change, delegation);
  });
}
