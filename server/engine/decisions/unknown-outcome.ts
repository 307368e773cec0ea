import type { Decision } from "@/server/contract/escalations";
import { termsOf } from "@/server/rules/approvals";
import { updateCall } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import { refuseCall, succeedCall } from "../gate/settle";
import type { Work } from "../work/work";

export async function decideUnknownOutcome({ change }: Work, call: CallRow, decision: Decision): Promise<void> {
  const comment = decision.comment ? ` Their comment: ${decision.comment}` : "";
  switch (decision.decision) {
    case "retry":
      // An approval is good once. Where a rule names its approvers, the gate asks them again for the second sending.
      return updateCall(change.tx, call, {
        status: "approved",
        approvers: call.judgement && termsOf(call.judgement).length > 0 ? [] : call.approvers,
      });
    case "approve":
      return succeedCall(
        change,
        call,
        decision.output || `The tool's answer was lost, but a person confirmed that the call happened.${comment}`,
      );
    case "reject":
      return refuseCall(change, call, {
        refusal: "rejected",
        message: `the tool's answer was lost, and a person chose to treat the call as not done and not to send it again.${comment}`,
      });
  }
}
