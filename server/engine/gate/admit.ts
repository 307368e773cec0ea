import { v7 as newId } from "uuid";
import type { ProposedCall } from "@/server/connectors/agents/types";
import { excerpt } from "@/server/contract/values";
import type { History } from "@/server/rules/repeats";
import { type Objection, screenProposal } from "@/server/rules/screening";
import { insertCalls } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import { toolsOf, type Work } from "../work/work";
import { historyOf } from "./history";
import { holdForApproval } from "./hold";
import { judge, objectionTo } from "./judge";
import { refuseCall } from "./settle";

const RAW_ARGS_KEPT = 10_000;

type Admission = { call: CallRow; rawArgs: string; objection: Objection | null };

async function examine(
  work: Work,
  history: History,
  turn: number,
  position: number,
  proposal: ProposedCall,
): Promise<Admission> {
  const tools = await toolsOf(work);
  const screened = screenProposal(proposal, tools, history);
  const call: CallRow = {
    ...{ id: newId(), runId: work.delegation.runId, delegationId: work.delegation.id, turn, position },
    ...{ rootStepId: work.step.rootId, providerId: proposal.id, opaque: proposal.opaque, tool: proposal.tool },
    // A tool that does not exist has no effect for other calls to count on.
    effect: tools.find(({ name }) => name === proposal.tool)?.effect ?? "read",
    proposedArgs: screened.args,
    args: screened.args,
    judgement: "tool" in screened ? await judge(work, screened.tool, screened.args) : null,
    ...{ status: "proposed", escalated: false, comment: null, attempts: 0, result: null },
  };
  return { call, rawArgs: proposal.rawArgs, objection: "objection" in screened ? screened.objection : null };
}

/** Stores and judges all the calls of a reply, before any of them runs. If one is blocked, none runs. */
export async function admitCalls(work: Work, turn: number, proposals: ProposedCall[]): Promise<void> {
  const { change, delegation } = work;
  const history = await historyOf(work);
  const admissions: Admission[] = [];
  for (const [position, proposal] of proposals.entries())
    admissions.push(await examine(work, history, turn, position, proposal));
  const calls = admissions.map(({ call }) => call);
  await insertCalls(change.tx, calls);
  work.calls.push(...calls);

  for (const { call, rawArgs, objection } of admissions) {
    const { id: callId, tool, args, judgement } = call;
    const unreadable = args ? {} : { rawArgs: excerpt(rawArgs, RAW_ARGS_KEPT) };
    change.emit("call.proposed", { callId, turn, tool, args, ...unreadable }, delegation.id);
    if (judgement) change.emit("call.judged", { callId, ...judgement }, delegation.id);
    const refusal = judgement ? objectionTo(work, judgement) : objection;
    if (refusal) await refuseCall(change, call, refusal);
  }
  if (calls.some(({ status }) => status === "blocked")) return;
  for (const call of calls) {
    if (call.judgement?.verdict === "escalate") await holdForApproval(work, call, call.judgement);
  }
}
