import { SESSION_PATTERN } from "@/server/contract/gate";
import { hasWorkUnderWay, updateDelegation } from "@/server/store/delegations";
import type { DelegationRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import { recallIfAbandoned } from "../remote/store-remote";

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
  await updateDelegation(change.tx, delegation, { state: "waiting" });
  change.notify({ type: "work", agent: delegation.agent });
  recallIfAbandoned(change, delegation);
  await noteIfWaiting(change);
}

/** The queued row is the continuation: it commits with whatever caused it, so a crash just after loses nothing. */
export async function requeue(change: RunChange, delegation: DelegationRow): Promise<void> {
  await updateDelegation(change.tx, delegation, { state: "queued" });
  noteQueued(change, delegation.agent);
}

/** A delegation that is not waiting needs no waking: its worker reads the rows again before it would park. A session has no worker. */
export async function wake(change: RunChange, delegation: DelegationRow): Promise<void> {
  if (delegation.state === "waiting" && change.run.pattern !== SESSION_PATTERN) await requeue(change, delegation);
}
