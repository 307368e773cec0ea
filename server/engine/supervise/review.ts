import { isOpenCall } from "@/server/contract/calls";
import { readReview, reviewQuestion } from "@/server/rules/assessment";
import { unfinishedBy } from "@/server/rules/saga-calls";
import { callsForStep } from "@/server/store/calls";
import { updateDelegation } from "@/server/store/delegations";
import { consult } from "../consult";
import { escalate } from "../inbox";
import { failWork, succeedWork } from "../run/finish";
import type { Move } from "../work/move";
import { advisorOf, isPaused, isQuarantined, toolResultsOf, type Work } from "../work/work";
import { distrustOf } from "./trust";

async function reasonToReview(work: Work): Promise<string | null> {
  if (work.step.reviewed) return "The run asks for its output to be reviewed";
  if (work.agent?.review === "always") return `Every output of ${work.delegation.agent} is reviewed`;
  return distrustOf(work);
}

/** Ends the delegation with this answer or, while it is stopped, keeps the answer until it may go on. */
export async function deliver(work: Work, answer: string): Promise<void> {
  const { change, delegation } = work;
  const isStopped = isPaused(change) || isQuarantined(change, delegation.agent);
  if (isStopped) await updateDelegation(change.tx, delegation, { answer, answerCleared: true, heldFor: null });
  else await succeedWork(work, answer);
}

async function failIfUnfinished(work: Work): Promise<boolean> {
  const { change, step } = work;
  const isSagaStep = !step.callId && (step.role === "action" || step.role === "compensation");
  const unfinished = isSagaStep && unfinishedBy(await callsForStep(change.tx, step.runId, step.rootId), step.role);
  if (unfinished) await failWork(work, unfinished, { blameless: true });
  return Boolean(unfinished);
}

/** Takes a final answer that has passed the monitors. It is kept back while the agent's own calls are open. */
export async function offerAnswer(work: Work, answer: string): Promise<void> {
  const { change, delegation, calls } = work;
  if (await failIfUnfinished(work)) return;
  if (await reasonToReview(work)) await updateDelegation(change.tx, delegation, { answer });
  else if (calls.some(({ status }) => isOpenCall(status)))
    await updateDelegation(change.tx, delegation, { answer, answerCleared: true });
  else await deliver(work, answer);
}

async function askPerson(work: Work, answer: string, doubt?: string): Promise<void> {
  await updateDelegation(work.change.tx, work.delegation, { heldFor: "review" });
  const reason = [(await reasonToReview(work)) ?? "The output was kept back for review", doubt]
    .filter(Boolean)
    .join(". ");
  await escalate(work, { kind: "review", reason, lastOutput: answer });
}

/** Puts the answer to the reviewer agent or, with none, to a person. Only a person can turn an answer down. */
export async function reviewMove(work: Work, answer: string): Promise<Move | null> {
  if (await failIfUnfinished(work)) return null;
  if (work.delegation.answerCleared) {
    await succeedWork(work, answer);
    return null;
  }
  const reviewer = await advisorOf(work, "reviewer");
  if (!reviewer || reviewer.name === work.delegation.agent) {
    await askPerson(work, answer);
    return null;
  }
  const question = reviewQuestion(work.step.task, answer, toolResultsOf(work));
  const seconds = work.thresholds.maxIdleSeconds;
  return async ({ all }) => {
    const { text, fault, usage } = await consult(reviewer, question, seconds, all);
    const { approved, reason } = fault ? { approved: false, reason: `It failed: ${fault}` } : readReview(text);
    return async (current, held) => {
      const { change, delegation } = current;
      change.charge(usage);
      if (!held) return;
      change.emit(
        approved ? "output.approved" : "output.questioned",
        { reviewer: reviewer.name, reason, usage },
        delegation.id,
      );
      if (approved) await deliver(current, answer);
      else await askPerson(current, answer, `${reviewer.name} did not approve it. ${reason}`.trim());
    };
  };
}
