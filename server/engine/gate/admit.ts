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

type Proposal = ProposedCall & Pick<CallRow, "turn" | "position"> & Partial<Pick<CallRow, "askedAs" | "gist">>;

/** Stores and judges one call. With `bar`, it is refused whatever it is. */
export async function admit(
  work: Work,
  history: History,
  proposal: Proposal,
  bar: Objection | null = null,
): Promise<CallRow> {
  const { change, delegation, step } = work;
  const { turn, position, tool, opaque, rawArgs, askedAs = null, gist = null } = proposal;
  const tools = await toolsOf(work);
  const screened = screenProposal(proposal, tools, history, change.holds);
  const { args } = screened;
  const call: CallRow = {
    ...{ id: newId(), runId: step.runId, delegationId: delegation.id, rootStepId: step.rootId, turn, position },
    ...{ providerId: proposal.id, opaque, tool, proposedArgs: args, args, judgement: null, facts: null },
    // A tool that does not exist has no effect for other calls to count on.
    effect: tools.find(({ name }) => name === tool)?.effect ?? "read",
    ...{ status: "proposed", escalated: false, approvers: [], comment: null, attempts: 0, sentAt: null, result: null },
    ...{ askedAs, gist, claimKey: null, output: null },
  };
  const unreadable = args ? {} : { rawArgs: excerpt(rawArgs, RAW_ARGS_KEPT) };
  change.emit("call.proposed", { callId: call.id, turn, tool, args, ...unreadable }, delegation.id);

  let objection = bar ?? ("objection" in screened ? screened.objection : null);
  if ("tool" in screened && !bar) {
    const { judgement, facts } = await judge(work, call, screened.tool, screened.args);
    call.judgement = judgement;
    call.facts = { agent: facts.agent, above: facts.above, tokens: facts.run.tokens, usd: facts.run.usd };
    change.emit("call.judged", { callId: call.id, ...judgement }, delegation.id, {
      agent: delegation.agent,
      tool: call.tool,
      args: screened.args,
    });
    objection = objectionTo(work, call, judgement);
  }
  await insertCalls(change.tx, [call]);
  if (objection) await refuseCall(change, call, objection);
  return call;
}

/** Stores and judges all the calls of a reply, before any of them runs. If one is blocked, none runs. */
export async function admitCalls(work: Work, turn: number, proposals: ProposedCall[]): Promise<void> {
  const history = await historyOf(work);
  const calls: CallRow[] = [];
  for (const [position, proposal] of proposals.entries())
    calls.push(await admit(work, history, { ...proposal, turn, position }));
  work.calls.push(...calls);
  if (calls.some(({ status }) => status === "blocked")) return;
  for (const call of calls) {
    if (call.judgement?.verdict === "escalate") await holdForApproval(work, call, call.judgement);
  }
}
