import { unmetTerms } from "@/server/contract/approval-terms";
import type { Judgement } from "@/server/contract/policy";
import { HAND_OFF } from "@/server/contract/tool";
import { termsOf } from "@/server/rules/approvals";
import { type History, repeatObjection } from "@/server/rules/repeats";
import { checkFit, type Objection } from "@/server/rules/screening";
import { type Standing, standingAmong } from "@/server/rules/siblings";
import { updateCall } from "@/server/store/calls";
import { markSent } from "@/server/store/limit-uses";
import type { CallRow } from "@/server/store/rows";
import { callBlackboard } from "../blackboard";
import type { Move } from "../work/move";
import { toolsOf, type Work } from "../work/work";
import { handOff } from "./hand-off";
import { historyOf } from "./history";
import { holdAsUnknown, holdForApproval } from "./hold";
import { judge, objectionTo } from "./judge";
import { type Intent, noteUnanswered, sendMove } from "./send";
import { refuseCall } from "./settle";

/** Why a call that policy approved should no longer go, because of what has happened since it was proposed. */
function overtakenBy({ delegation }: Work, call: CallRow, history: History, standing: Standing): Objection | null {
  const again = "then send this call again, corrected, if it is still needed.";
  if (standing.type === "withdraw") {
    const message = `your call to ${standing.because.tool} before it did not go ahead as proposed. Read that result, ${again}`;
    return { refusal: "withdrawn", message };
  }
  if (delegation.notes.length > 0) {
    return { refusal: "withdrawn", message: `an operator has sent you a message. Read it, ${again}` };
  }
  if (standing.type === "wait") return null;
  const repeat = repeatObjection(call.tool, call.args ?? {}, history);
  return repeat ? { refusal: "repeated", message: repeat } : null;
}

/** Whether a call that is next in line may go. If not, it is deferred or withdrawn. */
async function mayGo(work: Work, call: CallRow): Promise<boolean> {
  if (call.effect === "read") return true;
  const { change, calls } = work;
  const history = await historyOf(work);
  const before = calls.filter(({ turn, position }) => turn === call.turn && position < call.position);
  const standing = standingAmong(call, before, history.others);
  const objection = overtakenBy(work, call, history, standing);
  if (objection) {
    await refuseCall(change, call, objection);
  } else if (standing.type === "wait" && call.status === "proposed") {
    await updateCall(change.tx, call, { status: "deferred" });
    change.emit("call.deferred", { callId: call.id, behindCallId: standing.because.id }, call.delegationId);
  }
  return !objection && standing.type === "go";
}

/** A call that was sent before and got no answer cannot just be dropped: a person must say whether it happened. */
export async function turnBack(work: Work, call: CallRow, objection: Objection): Promise<null> {
  if (call.attempts === 0 || call.effect === "read") await refuseCall(work.change, call, objection);
  else await holdAsUnknown(work, call, `It cannot be sent again: ${objection.message}`);
  return null;
}

/** An approval satisfies `escalate`, but not terms that its approvers do not meet, such as those of a newer rule. */
function isApproved({ change }: Work, call: CallRow, judgement: Judgement): boolean {
  return call.escalated && unmetTerms(termsOf(judgement), call.approvers, change.run.createdBy.id).length === 0;
}

/** The last look before a call runs, against the tool and the policy as they are now. It stores the intent. */
export async function release(work: Work, call: CallRow): Promise<Intent | null> {
  const { change } = work;
  const fit = checkFit(call.tool, call.args ?? {}, await toolsOf(work), change.holds);
  if ("objection" in fit) return turnBack(work, call, fit.objection);
  const { tool, args } = fit;
  const { connector, effect } = tool;
  const { judgement, hasReserved } = await judge(work, call, tool, args);
  const isNews = judgement.revision !== call.judgement?.revision || judgement.verdict !== call.judgement.verdict;
  if (isNews || call.escalated) {
    await updateCall(change.tx, call, { judgement });
    change.emit("call.judged", { callId: call.id, ...judgement }, call.delegationId, {
      agent: work.delegation.agent,
      tool: call.tool,
      args: call.args,
    });
  }
  const objection = objectionTo(work, call, judgement);
  if (objection) return turnBack(work, call, objection);
  if (judgement.verdict === "escalate" && !isApproved(work, call, judgement)) {
    await holdForApproval(work, call, judgement);
    return null;
  }
  if (hasReserved) await markSent(change.tx, call.id);
  if (!connector) {
    await (tool.name === HAND_OFF ? handOff : callBlackboard)(work, call, args);
    return null;
  }
  if (call.attempts > 0 && call.effect !== "write" && effect === "write") {
    await updateCall(change.tx, call, { effect: "write" });
    await holdAsUnknown(work, call, "It was to be sent again, but the tool has been marked as a write since.");
    return null;
  }
  const attempt = call.attempts + 1;
  await updateCall(change.tx, call, {
    status: "running",
    attempts: attempt,
    effect,
    sentAt: call.sentAt ?? new Date(),
    approvers: judgement.grant ? [{ ...judgement.grant.by, email: "" }] : call.approvers,
  });
  change.emit("call.started", { callId: call.id, tool: tool.name, args, attempt }, call.delegationId);
  const timeLeftMs = work.thresholds.maxSeconds * 1000 - work.delegation.workedMs;
  return { callId: call.id, tool, connector, effect, args, attempt, timeLeftMs };
}

/** Moves the delegation's open calls along, in order, until one is ready to be sent. */
export async function releaseNextCall(work: Work): Promise<Move | null> {
  for (const call of work.calls) {
    if (work.calls.some(({ status }) => status === "blocked")) break;
    if (call.askedAs) continue;
    // This worker has nothing in flight, so an intent without an outcome was left by one that went away.
    if (call.status === "running") await noteUnanswered(work, call, "The server stopped before the tool answered.");
    const inLine = call.status === "proposed" || call.status === "deferred";
    const intent = (call.status === "approved" || (inLine && (await mayGo(work, call)))) && (await release(work, call));
    if (intent) return sendMove(intent);
  }
  return null;
}
