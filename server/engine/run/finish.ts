import type { Failure } from "@/server/contract/outcomes";
import { voidEscalations } from "../inbox";
import type { Work } from "../work/work";
import { endStep } from "./advance";
import { abandonCalls, endDelegation } from "./stop";

export async function succeedWork({ change, delegation, step }: Work, output: string): Promise<void> {
  await endDelegation(change, delegation, "succeeded", null);
  await endStep(change, step, { status: "succeeded", doneBy: delegation.agent, output, failure: null });
}

export async function failWork({ change, delegation, step, calls }: Work, failure: Failure): Promise<void> {
  const cause = "The delegation failed";
  await voidEscalations(change, { delegationId: delegation.id }, cause);
  await abandonCalls(change, calls, cause);
  await endDelegation(change, delegation, "failed", failure);
  await endStep(change, step, { status: "failed", doneBy: delegation.agent, output: null, failure });
}
