import { badInput } from "@/server/contract/errors";
import type { Decision } from "@/server/contract/escalations";
import type { JsonObject } from "@/server/contract/values";
import { argumentProblems } from "@/server/rules/arguments";
import { sameArgs } from "@/server/rules/call";
import { updateCall } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import { judge } from "../gate/judge";
import { refuseCall } from "../gate/settle";
import { toolsOf, type Work } from "../work/work";

async function checkEdit(work: Work, call: CallRow, args: JsonObject): Promise<void> {
  const tool = (await toolsOf(work)).find(({ name }) => name === call.tool);
  if (!tool) throw badInput({ path: "args", message: `cannot be checked: the tool ${call.tool} has been deleted` });
  const problems = argumentProblems(tool.inputSchema, args);
  if (problems.length > 0) throw badInput(...problems);
  const { verdict, reason, match } = await judge(work, tool, args);
  if (verdict === "block" || verdict === "revise") {
    throw badInput({
      path: "args",
      message: `policy refuses this edit (rule "${match?.rule}": ${verdict}). ${reason}`,
    });
  }
}

export async function decideApproval(work: Work, call: CallRow, { decision, args, comment }: Decision): Promise<void> {
  if (decision === "reject") {
    const message = `a person rejected this call. ${comment ? `Their reason: ${comment}` : "They gave no reason."}`;
    return refuseCall(work.change, call, { refusal: "rejected", message: `${message}\nDo not propose it again.` });
  }
  const edit = args && !sameArgs(args, call.args) ? args : undefined;
  if (edit) await checkEdit(work, call, edit);
  await updateCall(work.change.tx, call, { status: "approved", args: edit ?? call.args, comment: comment || null });
}

export function expireApproval(work: Work, call: CallRow): Promise<void> {
  const message = "nobody approved it before the deadline, so it is denied. Do not propose it again.";
  return refuseCall(work.change, call, { refusal: "expired", message });
}
