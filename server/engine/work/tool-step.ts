import { type CallStatus, isOpenCall } from "@/server/contract/calls";
import type { Reason } from "@/server/contract/outcomes";
import type { JsonObject } from "@/server/contract/values";
import { updateDelegation } from "@/server/store/delegations";
import { admitCalls } from "../gate/admit";
import { releaseNextCall } from "../gate/release";
import { failWork, succeedWork } from "../run/finish";
import type { Move } from "./move";
import type { Work } from "./work";

const REASONS: Partial<Record<CallStatus, Reason>> = {
  blocked: "blocked",
  revise: "blocked",
  rejected: "rejected",
  expired: "rejected",
};

/** A saga step that is one tool call. No model is asked, and the gate treats the call like any agent's. */
export async function toolStepMove(
  work: Work,
  { tool, args }: { tool: string; args: JsonObject },
): Promise<Move | null> {
  if (work.calls.length === 0) {
    await updateDelegation(work.change.tx, work.delegation, { turnCount: 1 });
    await admitCalls(work, 1, [{ id: "step", tool, rawArgs: JSON.stringify(args), opaque: null }]);
  }
  const sending = await releaseNextCall(work);
  const [call] = work.calls;
  if (sending || !call || isOpenCall(call.status)) return sending;

  if (call.status === "succeeded") await succeedWork(work, call.result ?? "");
  else {
    const [cause] = (call.result ?? "").split("\nDo not propose");
    await failWork(work, { reason: REASONS[call.status] ?? "tool_error", message: `${tool}: ${cause}` });
  }
  return null;
}
