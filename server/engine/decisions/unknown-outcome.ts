import type { Decision } from "@/server/contract/escalations";
import { updateCall } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import { refuseCall, succeedCall } from "../gate/settle";
import type { Work } from "../work/work";

export async function decideUnknownOutcome({ change }: Work, call: CallRow, decision: Decision): Promise<void> {
  const comment = decision.comment ? ` Their comment: ${decision.comment}` : "";
  switch (decision.decision) {
    case "retry":
      return updateCall(change.tx, call, { status: "approved" });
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
