import { v7 as newId } from "uuid";
import type { Actor } from "@/server/contract/access";
import { barredFrom, unmetTerms } from "@/server/contract/approval-terms";
import { badInput, WatchbillError } from "@/server/contract/errors";
import type { Decision } from "@/server/contract/escalations";
import type { GrantRequest } from "@/server/contract/grants";
import { type JsonObject, sameJson } from "@/server/contract/values";
import { termsOf } from "@/server/rules/approvals";
import { argumentProblems } from "@/server/rules/arguments";
import { aboutItem } from "@/server/rules/audit/from-event";
import { unknownName } from "@/server/rules/check-request";
import { grantableRules } from "@/server/rules/grants";
import { updateCall } from "@/server/store/calls";
import { updateDelegation } from "@/server/store/delegations";
import { updateEscalation } from "@/server/store/escalations";
import { insertGrant } from "@/server/store/grants";
import type { CallRow, EscalationRow } from "@/server/store/rows";
import { judge } from "../gate/judge";
import { refuseCall } from "../gate/settle";
import { failWork } from "../run/finish";
import { callIn, toolsOf, type Work } from "../work/work";
import { rejection } from "./stuck";

export type Decider = { actor: Actor; email: string };

/** An edit goes through the schema and policy again, voids earlier approvals, and can only add to the terms. */
async function edit(work: Work, item: EscalationRow, args: JsonObject): Promise<void> {
  const call = callIn(work, item.callId);
  if (call.attempts > 0)
    throw badInput({ path: "args", message: "cannot be changed: the call has been sent once, under this key" });
  const tool = (await toolsOf(work)).find(({ name }) => name === call.tool);
  if (!tool) throw badInput({ path: "args", message: `cannot be checked: the tool ${call.tool} has been deleted` });
  const problems = argumentProblems(tool.inputSchema, args);
  if (problems.length > 0) throw badInput(...problems);
  const { judgement } = await judge(work, call, tool, args);
  const { verdict, reason, match } = judgement;
  if (verdict === "block" || verdict === "revise") {
    throw badInput({
      path: "args",
      message: `policy refuses this edit (rule "${match?.rule}": ${verdict}). ${reason}`,
    });
  }
  await updateCall(work.change.tx, call, { args, judgement: verdict === "escalate" ? judgement : call.judgement });
  const evidence = { ...item.evidence, terms: termsOf(judgement, item.evidence.terms) };
  await updateEscalation(work.change.tx, item, {
    evidence,
    editedArgs: args,
    approvals: [],
    revision: item.revision + 1,
  });
}

/** Adds this person's approval to the item. True once it has all that its rules ask for. */
export async function endorse(work: Work, item: EscalationRow, decision: Decision, by: Decider): Promise<boolean> {
  const { change } = work;
  const { args, grant, comment = "" } = decision;
  if (!item.callId && (args || grant))
    throw badInput({ path: args ? "args" : "grant", message: "goes only with a tool call" });
  const person = { id: by.actor.id, email: by.email };
  const launcherId = change.run.createdBy.id;
  const refuseIfBarred = (): void => {
    const bar = barredFrom(unmetTerms(item.evidence.terms, item.approvals, launcherId), person, launcherId);
    if (bar) throw new WatchbillError("FORBIDDEN", bar);
  };

  const isEdit = args !== undefined && !sameJson(args, callIn(work, item.callId).args);
  if (isEdit) await edit(work, item, args);
  if (item.approvals.some(({ id }) => id === person.id)) {
    throw new WatchbillError("CONFLICT", "You have approved this already. It is waiting for someone else.");
  }
  refuseIfBarred();
  const approvals = [...item.approvals, { ...person, name: by.actor.name, comment, at: new Date().toISOString() }];
  await updateEscalation(change.tx, item, { approvals });
  if (unmetTerms(item.evidence.terms, approvals, launcherId).length === 0) return true;

  if (grant)
    throw badInput({ path: "grant", message: "cannot be made while the call needs another person's approval" });
  const endorsement = {
    escalationId: item.id,
    callId: item.callId,
    by: by.actor,
    comment,
    args: isEdit ? args : undefined,
  };
  change.emit("escalation.endorsed", endorsement, item.delegationId, aboutItem(item.evidence));
  return false;
}

async function makeGrant(
  { change, delegation }: Work,
  item: EscalationRow,
  call: CallRow,
  { seconds, vary }: GrantRequest,
  by: Actor,
): Promise<void> {
  const rules = grantableRules(call.judgement);
  if (!rules || item.approvals.length > 1) {
    throw badInput({
      path: "grant",
      message: "cannot answer for a limit, low trust, a faulty rule or a second approver",
    });
  }
  const args = call.args ?? {};
  const problems = vary.flatMap((name, index) =>
    unknownName(`grant.vary.${index}`, "argument", name, Object.keys(args)),
  );
  if (problems.length > 0) throw badInput(...problems);
  const [id, now] = [newId(), Date.now()];
  const grant = {
    agent: delegation.agent,
    tool: call.tool,
    args,
    vary,
    expiresAt: new Date(now + seconds * 1000).toISOString(),
  };
  await insertGrant(change.tx, {
    ...grant,
    id,
    runId: call.runId,
    rules,
    createdBy: by,
    createdAt: new Date(now).toISOString(),
  });
  change.emit("grant.made", { grantId: id, by, ...grant }, delegation.id);
}

export async function decideApproval(
  work: Work,
  item: EscalationRow,
  { decision, comment, grant }: Decision,
  by: Actor,
): Promise<void> {
  const { change, delegation } = work;
  if (!item.callId) {
    if (decision === "reject") return failWork(work, rejection(comment));
    return updateDelegation(change.tx, delegation, { heldFor: null, vouched: true });
  }
  const call = callIn(work, item.callId);
  if (decision === "reject") {
    const message = `a person rejected this call. ${comment ? `Their reason: ${comment}` : "They gave no reason."}`;
    return refuseCall(change, call, { refusal: "rejected", message: `${message}\nDo not propose it again.` });
  }
  if (grant) await makeGrant(work, item, call, grant, by);
  await updateCall(change.tx, call, {
    status: "approved",
    approvers: item.approvals.map(({ id, name, email }) => ({ id, name, email })),
    comment: item.approvals.flatMap((approval) => approval.comment || []).join("\n") || null,
  });
}

export function expireApproval(work: Work, { callId }: EscalationRow): Promise<void> {
  if (!callId)
    return failWork(work, { reason: "rejected", message: "Nobody approved the dispatch before its deadline." });
  const message = "nobody approved it before the deadline, so it is denied.\nDo not propose it again.";
  return refuseCall(work.change, callIn(work, callId), { refusal: "expired", message });
}
