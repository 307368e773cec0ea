import type { Objection } from "@/server/rules/screening";
import { updateCall } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import type { RunChange } from "@/server/store/run-change";

export async function refuseCall(change: RunChange, call: CallRow, { refusal, message }: Objection): Promise<void> {
  await updateCall(change.tx, call, { status: refusal, result: message });
  change.emit("call.refused", { callId: call.id, refusal, message }, call.delegationId);
}

export async function succeedCall(change: RunChange, call: CallRow, result: string): Promise<void> {
  await updateCall(change.tx, call, { status: "succeeded", result });
  change.emit("call.succeeded", { callId: call.id, result }, call.delegationId);
}

export async function failCall(change: RunChange, call: CallRow, error: string): Promise<void> {
  await updateCall(change.tx, call, { status: "failed", result: error });
  change.emit("call.failed", { callId: call.id, error }, call.delegationId);
}
