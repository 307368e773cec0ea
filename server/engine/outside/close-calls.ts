import { isOpenCall } from "@/server/contract/calls";
import type { CallRow } from "@/server/store/rows";
import { holdAsUnknown } from "../gate/hold";
import { refuseCall } from "../gate/settle";
import { voidEscalations } from "../inbox";
import type { Work } from "../work/work";

/** Withdraws calls that their agent has left behind. One with effects that it claimed goes to a person. */
export async function closeCalls(work: Work, calls: CallRow[], cause: string): Promise<void> {
  const { change } = work;
  for (const call of calls.filter(({ status }) => isOpenCall(status) && status !== "unknown")) {
    await voidEscalations(change, { callId: call.id }, cause);
    if (call.attempts > 0 && call.effect !== "read") await holdAsUnknown(work, call, `${cause} without its result.`);
    else await refuseCall(change, call, { refusal: "cancelled", message: `${cause} before a result was reported.` });
  }
}
