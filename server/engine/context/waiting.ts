import { SESSION_PATTERN } from "@/server/contract/gate";
import { firstWaitingForBudget, hasWorkUnderWay, openDelegations, updateDelegation } from "@/server/store/delegations";
import type { DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";

/** A run is `waiting` when nothing in it can move without a person. */
export async function noteIfWaiting(change: RunChange): Promise<void> {
  const { id, status } = change.run;
  if ((status !== "running" && status !== "queued") || (await hasWorkUnderWay(change.tx, id))) return;
  change.update({ status: "waiting" });
  change.emit("run.parked", {});
}

export function noteContinued(change: RunChange): void {
  if (change.run.status !== "waiting") return;
  change.update({ status: "running" });
  change.emit("run.continued", {});
}

export function noteQueued(change: RunChange, agent: string): void {
  change.notify({ type: "work", agent });
  noteContinued(change);
}

/** Waiting is only a row: the worker ends, and the agent's slot goes to the next in its queue. */
export async function park(change: RunChange, delegation: DelegationRow): Promise<void> {
  updateDelegation(change.tx, delegation, { state: "waiting" });
  change.notify({ type: "work", agent: delegation.agent });
  await noteIfWaiting(change);
}

/** The queued row is the continuation: it commits with whatever caused it, so a crash just after loses nothing. */
export function requeue(change: RunChange, delegation: DelegationRow): void {
  updateDelegation(change.tx, delegation, { state: "queued" });
  noteQueued(change, delegation.agent);
}

/** One that is at work needs no waking, since its worker reads the rows again before parking. A session has no worker. */
export function wake(change: RunChange, delegation: DelegationRow): void {
  if (delegation.state === "waiting" && change.run.pattern !== SESSION_PATTERN) requeue(change, delegation);
}

/** Has every parked delegation look again, other than those that a person or the budget keeps waiting. */
export async function wakeAll(change: RunChange): Promise<void> {
  for (const delegation of await openDelegations(change.tx, change.run.id)) {
    if (!delegation.waitingFor) wake(change, delegation);
  }
  await noteIfWaiting(change);
}

/** Wakes only the first delegation that waits for the budget. That one wakes the next, so they never all ask at once. */
export async function wakeNextForBudget(change: RunChange): Promise<void> {
  const next = change.run.budget && (await firstWaitingForBudget(change.tx, change.run.id));
  if (!next) return;
  updateDelegation(change.tx, next, { waitingFor: null });
  requeue(change, next);
}
