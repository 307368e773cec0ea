import { mayHaveHappened } from "@/server/rules/call";
import type { Objection } from "@/server/rules/screening";
import { updateCall } from "@/server/store/calls";
import { releaseReservations } from "@/server/store/limit-uses";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";

export async function refuseCall(change: RunChange, call: CallRow, { refusal, message }: Objection): Promise<void> {
  await updateCall(change.tx, call, { status: refusal, result: message });
  // One that was sent and never answered may have happened, and keeps counting unless a person says that it did not.
  if (call.attempts === 0 || refusal === "rejected") await releaseReservations(change.tx, call.id);
  change.emit("call.refused", { callId: call.id, refusal, message }, call.delegationId);
}

export async function succeedCall(change: RunChange, call: CallRow, result: string): Promise<void> {
  await updateCall(change.tx, call, { status: "succeeded", result });
  change.emit("call.succeeded", { callId: call.id, result }, call.delegationId);
}

export async function failCall(change: RunChange, call: CallRow, error: string): Promise<void> {
  await updateCall(change.tx, call, { status: "failed", result: error });
  if (!mayHaveHappened(call)) await releaseReservations(change.tx, call.id);
  change.emit("call.failed", { callId: call.id, error }, call.delegationId);
}
