import { v7 as newId } from "uuid";
import type { Actor } from "@/server/contract/access";
import { isOpenCall } from "@/server/contract/calls";
import { SESSION_PATTERN } from "@/server/contract/gate";
import type { Failure } from "@/server/contract/outcomes";
import { runRequestSchema } from "@/server/contract/run-request";
import { blockAmong } from "@/server/rules/call";
import { openDelegations, updateDelegation } from "@/server/store/delegations";
import { hasOpenEscalation } from "@/server/store/escalations";
import { createRun } from "@/server/store/run-change";
import { keyOf } from "@/server/store/sessions";
import { advanceRun } from "../run/advance";
import { failWork, succeedWork } from "../run/finish";
import { noteContinued, noteIfWaiting, wake } from "../run/waiting";
import type { Work } from "../work/work";
import { closeCalls } from "./close-calls";

export function isSession({ change }: Work): boolean {
  return change.run.pattern === SESSION_PATTERN;
}

/** A session is one delegation that no worker takes. Does nothing when another request has just opened it. */
export async function openSession(agent: string, session: string, revision: number, by: Actor): Promise<void> {
  const request = runRequestSchema.parse({ task: `Session ${session}`, agent, labels: { session } });
  const { task, priority, labels, thresholds } = request;
  const pattern = SESSION_PATTERN;
  const run = { id: newId(), pattern, task, request, priority, labels, revision, thresholds, createdBy: by };
  await createRun({ ...run, budget: null, idempotencyKey: null, session: keyOf(agent, session) }, async (change) => {
    change.emit("run.created", { pattern, task, by, revision });
    await advanceRun(change, request);
    change.update({ status: "running" });
    change.emit("run.started", {});
    for (const delegation of await openDelegations(change.tx, run.id)) {
      const now = new Date();
      await updateDelegation(change.tx, delegation, { state: "external", startedAt: now, gatedAt: now });
      change.emit("delegation.started", {}, delegation.id);
    }
  });
}

/** Brings the delegation into line with its calls, after one was held, decided or answered. */
export async function carryOn(work: Work, hasHeldCall = false): Promise<void> {
  const { change, delegation, calls } = work;
  if (!isSession(work)) return wake(change, delegation);
  if (delegation.state === "ended") return;
  if (delegation.wrappingUp && !calls.some(({ status }) => isOpenCall(status))) {
    return delegation.failure ? failWork(work, delegation.failure) : succeedWork(work, "");
  }
  const needsPerson = hasHeldCall || (await hasOpenEscalation(change.tx, change.run.id));
  const state = needsPerson ? "waiting" : "external";
  if (state !== delegation.state) await updateDelegation(change.tx, delegation, { state });
  if (needsPerson) await noteIfWaiting(change);
  else noteContinued(change);
}

function failureOf({ calls }: Work, ok: boolean | undefined): Failure | null {
  if (ok) return null;
  const block = blockAmong(calls);
  if (block) return block;
  return ok === false ? { reason: "agent_error", message: "The agent reported that the session failed." } : null;
}

/**
 * Takes no more calls, and frees the session's name. The run ends at once, unless a call with effects was claimed and
 * never reported: then it waits until a person has said what became of that.
 */
export async function closeSession(work: Work, how: { ok?: boolean; cause: string }): Promise<void> {
  const { change, delegation, calls } = work;
  change.update({ session: null });
  if (!delegation.wrappingUp) change.emit("session.closed", { ok: how.ok ?? null, cause: how.cause }, delegation.id);
  await closeCalls(work, calls, how.cause);
  if (!delegation.wrappingUp) {
    // A session that only fell silent says nothing about the agent.
    const ending = { wrappingUp: true, failure: failureOf(work, how.ok), blameless: how.ok === undefined };
    await updateDelegation(change.tx, delegation, ending);
  }
  await carryOn(work);
}
