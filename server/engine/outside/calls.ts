import type { GateRequest, GateResult } from "@/server/contract/gate";
import { sameJson, storable } from "@/server/contract/values";
import { isOfEarlierTask } from "@/server/rules/a2a/remote-task";
import { blockAmong } from "@/server/rules/call";
import type { Objection } from "@/server/rules/screening";
import { loadCalls, updateCall } from "@/server/store/calls";
import { updateDelegation } from "@/server/store/delegations";
import { markSent } from "@/server/store/limit-uses";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";
import type { WorkRows } from "@/server/store/work-rows";
import { admit } from "../gate/admit";
import { historyOf } from "../gate/history";
import { holdAsUnknown, holdForApproval } from "../gate/hold";
import { release, turnBack } from "../gate/release";
import { noteUnanswered } from "../gate/send";
import { succeedCall } from "../gate/settle";
import { voidEscalations } from "../inbox";
import { failWork } from "../run/finish";
import { isPaused, isQuarantined, type Work, workFrom } from "../work/work";
import { closeCalls } from "./close-calls";
import { carryOn, isSession } from "./session";

const HEARD_PRECISION_MS = 1000;

/** A session has no instructions to keep steady, so it follows the registry: a tool added now can be used now. */
export async function hearFrom(change: RunChange, rows: WorkRows): Promise<Work> {
  const work = await workFrom(change, rows);
  const { delegation } = work;
  if (!delegation.gatedAt) change.notify({ type: "changed", topics: ["registry"] });
  if (Date.now() - (delegation.gatedAt?.getTime() ?? 0) >= HEARD_PRECISION_MS) {
    await updateDelegation(change.tx, delegation, { gatedAt: new Date() });
  }
  const { revision, agents } = await change.currentRegistry();
  const agentVersion = agents.get(delegation.agent)?.version;
  const isBehind = isSession(work) && delegation.state !== "ended" && revision !== delegation.revision;
  if (!isBehind || agentVersion === undefined) return work;
  await updateDelegation(change.tx, delegation, { revision, agentVersion });
  return workFrom(change, rows);
}

function barAgainst({ change, delegation }: Work): Objection | null {
  const isOver = delegation.state === "ended" || delegation.heldFor === "stuck" || delegation.answer !== null;
  if (isOver) return { refusal: "cancelled", message: "the work that it belongs to has ended." };
  if (!isQuarantined(change, delegation.agent)) return null;
  return { refusal: "disabled", message: `an operator has quarantined ${delegation.agent}.` };
}

/**
 * A worker that is listening to the agent must stop: its clock does not run while a person decides. A block cannot be left
 * to the worker, because the agent may make more calls, or answer, before the worker looks.
 */
async function noteIfStopped(work: Work, call: CallRow): Promise<void> {
  if (call.status !== "held" && call.status !== "unknown" && call.status !== "blocked") return;
  if (isSession(work)) return carryOn(work, call.status === "held");
  const { change, delegation } = work;
  if (delegation.state === "ended") return;
  const block = blockAmong([call]);
  if (block) await failWork({ ...work, calls: await loadCalls(change.tx, delegation.id) }, block);
  else change.notify({ type: "interrupt", delegationId: delegation.id, seq: change.run.lastSeq, ended: false });
}

/** A cancelled task may live on in a thread, and must not claim a call that its successor has asked for anew. */
function withdrawSuperseded(work: Work, { tool, args }: CallRow): Promise<void> {
  const superseded = work.calls.filter(
    (earlier) =>
      isOfEarlierTask(earlier, work.delegation.remote) &&
      earlier.attempts === 0 &&
      earlier.tool === tool &&
      sameJson(earlier.args, args),
  );
  return closeCalls(work, superseded, "The task was started again");
}

/** Stores and judges a call that the agent will run itself. Null when the session has closed meanwhile. */
export async function askAbout(
  work: Work,
  { callId, tool, args, askedAs, gist }: GateRequest & { askedAs: string; gist: number },
): Promise<(Work & { call: CallRow }) | null> {
  const { change } = work;
  const isTwin = work.calls.some((earlier) => earlier.askedAs === askedAs);
  if (isTwin || (isSession(work) && work.delegation.wrappingUp)) return null;
  // It belongs to no turn, and the log's length gives it a place that no other call has.
  const place = { turn: 0, position: change.run.lastSeq };
  const proposal = { id: callId, tool, rawArgs: JSON.stringify(args), opaque: null, askedAs, gist, ...place };
  const call = await admit(work, await historyOf(work), proposal, barAgainst(work));
  if (call.status === "proposed") await withdrawSuperseded(work, call);
  work.calls.push(call);
  if (call.judgement?.verdict === "escalate") await holdForApproval(work, call, call.judgement);
  await noteIfStopped(work, call);
  return { ...work, call };
}

/** Gives the right to run the call, after the same last look that a call sent by Watchbill gets. */
export async function claim(work: Work, call: CallRow, claimKey: string | undefined): Promise<boolean> {
  const { change } = work;
  if (call.status === "running") {
    if (claimKey === call.claimKey) return true;
    await noteUnanswered(work, call, "The agent claimed it again without having reported a result.");
  }
  if ((call.status === "proposed" || call.status === "approved") && !isPaused(change)) {
    const bar = barAgainst(work);
    if (await (bar ? turnBack(work, call, bar) : release(work, call))) {
      await updateCall(change.tx, call, { claimKey: claimKey ?? null });
      return true;
    }
  }
  await noteIfStopped(work, call);
  return false;
}

/** Whatever the agent says has happened goes into the record. False when the call was not one that it might run. */
export async function takeResult(work: Work, call: CallRow, { ok, output, unknown }: GateResult): Promise<boolean> {
  const { change } = work;
  const { id: callId, delegationId, status, attempts } = call;
  const text = storable(typeof output === "string" ? output : (JSON.stringify(output) ?? ""));
  if (!["proposed", "approved", "running", "unknown"].includes(status)) {
    const hasRun = status === "succeeded" || status === "failed";
    if (!hasRun || (status === "succeeded") !== ok || text !== call.result)
      change.emit("call.answered", { callId, attempt: attempts, succeeded: ok, answer: text }, delegationId);
    return attempts > 0;
  }
  if (attempts === 0) {
    await updateCall(change.tx, call, { attempts: 1, sentAt: new Date() });
    await markSent(change.tx, callId);
    change.emit("call.started", { callId, tool: call.tool, args: call.args ?? {}, attempt: 1 }, delegationId);
  }
  if (unknown && call.effect !== "read") {
    if (status !== "unknown") await holdAsUnknown(work, call, `The agent cannot tell. ${text}`.trim());
    await noteIfStopped(work, call);
    return true;
  }
  if (status === "unknown") await voidEscalations(change, { callId }, "The agent reported a result after all");
  if (typeof output !== "string") await updateCall(change.tx, call, { output: { value: output ?? null } });
  if (ok) await succeedCall(change, call, text);
  else {
    // Unlike a tool's refusal, an error in the agent's own code does not show that nothing happened, so the call keeps counting.
    await updateCall(change.tx, call, { status: "failed", result: text });
    change.emit("call.failed", { callId, error: text }, delegationId);
  }
  if (status === "unknown" || work.delegation.wrappingUp) await carryOn(work);
  return true;
}
