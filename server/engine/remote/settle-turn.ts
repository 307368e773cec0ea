import { excerpt } from "@/server/contract/values";
import { updateDelegation } from "@/server/store/delegations";
import { escalate, escalateStuck } from "../inbox";
import type { RemoteTurn } from "../work/remote-turn";
import type { Work } from "../work/work";
import { storeRemote } from "./store-remote";

const QUESTION_CHARS = 4000;

/** Stores where the turn left the remote task. With `kept`, the notes that it carried have left the queue. */
export async function settleRemote(work: Work, turn: RemoteTurn, kept: boolean): Promise<void> {
  const { change, delegation } = work;
  const { remote } = delegation;
  if (!remote) return;
  await storeRemote(change, delegation, {
    ...remote,
    state: turn.outcome?.questionId === null ? "over" : remote.state,
    toldNotes: kept ? 0 : remote.toldNotes,
    countedChars: Math.max(remote.countedChars, turn.heardChars),
  });
}

export async function askQuestion(work: Work, questionId: string, question: string): Promise<void> {
  const { change, delegation } = work;
  const { remote } = delegation;
  if (!remote) throw new Error(`Delegation ${delegation.id} has no remote task that could ask.`);
  const countedChars = Math.max(0, remote.countedChars - question.length);
  await storeRemote(change, delegation, { ...remote, state: "asking", questionId, countedChars });
  await updateDelegation(change.tx, delegation, { heldFor: "question" });
  const reason = excerpt(question, QUESTION_CHARS) || "The agent needs more input, and did not say what.";
  await escalate(work, { kind: "question", reason, lastOutput: question.length > QUESTION_CHARS ? question : null });
}

/** The agent may have done the work, so only a person may have it done again. */
export async function holdLostTask(work: Work, cause: string): Promise<void> {
  const { change, delegation } = work;
  const message = `${cause} It may have done some or all of the work, so the task is not sent again unless you retry.`;
  const failure = { reason: "agent_error", message } as const;
  await updateDelegation(change.tx, delegation, { heldFor: "stuck", failure, blameless: true });
  await escalateStuck(work, message);
}
