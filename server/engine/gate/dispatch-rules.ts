import type { Judgement } from "@/server/contract/policy";
import { deadlineOf, termsOf } from "@/server/rules/approvals";
import { applyPolicy, judgesDispatch } from "@/server/rules/policy";
import { updateDelegation } from "@/server/store/delegations";
import { escalate } from "../inbox";
import { failWork } from "../run/finish";
import type { Work } from "../work/work";
import { circumstancesOf } from "./facts";

async function holdDispatch(work: Work, judgement: Judgement): Promise<void> {
  await updateDelegation(work.change.tx, work.delegation, { heldFor: "dispatch" });
  const { reason } = judgement;
  await escalate(work, {
    kind: "approval",
    reason,
    dispatch: judgement,
    terms: termsOf(judgement),
    expiresInSeconds: deadlineOf(judgement),
  });
}

/** Whether policy lets this agent begin on this task. If not, the delegation has been held or has failed. */
export async function clearDispatch(work: Work): Promise<boolean> {
  const { change, delegation, step } = work;
  const registry = await change.currentRegistry();
  if (step.call || !judgesDispatch(registry)) return true;

  const args = { task: step.task, capability: delegation.capability };
  const judgement = applyPolicy(registry, { args, ...(await circumstancesOf(work)) });
  change.emit("dispatch.judged", judgement, delegation.id, { agent: delegation.agent });
  if (judgement.verdict === "approve" || (judgement.verdict === "escalate" && delegation.vouched)) return true;
  if (judgement.verdict === "escalate") await holdDispatch(work, judgement);
  else
    await failWork(work, {
      reason: "blocked",
      message: `Policy blocks giving this task to ${delegation.agent}. ${judgement.reason}`,
    });
  return false;
}
