import { HAND_OFF } from "@/server/contract/tool";
import { isOfEarlierTask } from "@/server/rules/a2a/remote-task";
import type { History } from "@/server/rules/repeats";
import { callsForStep } from "@/server/store/calls";
import type { CallRow } from "@/server/store/rows";
import type { Work } from "../work/work";

export async function historyOf({ change, delegation, step, calls, thresholds }: Work): Promise<History> {
  // Other agents' calls exist only where the step has been taken over, handed on or split.
  const shared = delegation.replacesId || step.resumed || step.callId || calls.some(({ tool }) => tool === HAND_OFF);
  const all = shared ? await callsForStep(change.tx, step.runId, step.rootId) : [];
  const { tools } = await change.currentRegistry();
  // An A2A agent that is started again need not remember what it did, so those calls count as another's.
  const isForgotten = (call: CallRow): boolean => isOfEarlierTask(call, delegation.remote);
  return {
    own: calls.filter((call) => !isForgotten(call)),
    others: [...calls.filter(isForgotten), ...all.filter(({ delegationId }) => delegationId !== delegation.id)],
    mostTimes: (tool) => (tools.get(tool)?.polls ? Infinity : thresholds.maxRepeats),
  };
}
