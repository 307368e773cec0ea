import { setTimeout as sleep } from "node:timers/promises";
import type { A2aConnector } from "@/server/contract/a2a";
import { isStorable } from "@/server/contract/values";
import type { TaskAddress } from "@/server/rules/a2a/remote-task";
import type { SecretValues } from "../../secret-values";
import { Outage } from "../outage";
import { AgentError, type ReplyPart } from "../types";
import { openLink } from "./discover";
import { FORGOTTEN, follow, isGone, listen, mayPass, stopTask } from "./follow";
import type { Letter, Link } from "./link";
import { TaskView } from "./task-view";
import type { Stage, Update } from "./updates";

const BACK_OFF_MS = [250, 750, 2000];
const LONGEST_ID_CHARS = 1000;

export type Conversation = {
  /** Null to listen again to the task that is running. */
  letter: Letter | null;
  /** The task to listen to or, with a letter that starts a new one, the task to cancel first. */
  taskId: string;
  answeredId: string | null;
};

/** Each is awaited, so that the record is never behind what the agent has been sent. */
export type Witness = {
  cancelled(taskId: string): Promise<void>;
  sending(): Promise<void>;
  /** The letter certainly did not reach the agent, or was turned down. */
  unsent(): Promise<void>;
  attached(task: TaskAddress): Promise<void>;
  /** The task has ended or, with an id, waits for an answer. */
  settled(questionId: string | null): void;
};

const FAILURES: Partial<Record<Stage, { fault: AgentError["fault"]; words: string }>> = {
  failed: { fault: "failed", words: "The agent reports that the task failed." },
  rejected: { fault: "setup", words: "The agent rejected the task." },
  canceled: { fault: "setup", words: "The task was cancelled on the agent's side." },
  "auth-required": { fault: "setup", words: "The agent needs an authorisation that Watchbill cannot give." },
};

async function* retrying<Result>(
  attempt: () => Promise<Result>,
  attempts: number,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart, Result> {
  for (let made = 1; ; made++) {
    try {
      return await attempt();
    } catch (error) {
      if (!mayPass(error)) throw error;
      if (made >= attempts) throw new AgentError("outage", `Gave up after ${made} attempts. ${error.message}`);
      const delayMs = BACK_OFF_MS[made - 1] ?? 2000;
      if (made <= BACK_OFF_MS.length) yield { type: "retry", cause: error.message, delayMs };
      await sleep(delayMs, undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  }
}

type Sent = { first: Update; rest: AsyncGenerator<Update> };

async function post(link: Link, letter: Letter, witness: Witness, signal: AbortSignal): Promise<Sent> {
  await witness.sending();
  const rest = link.send(letter, signal);
  try {
    const { done, value: first } = await rest.next();
    if (done) throw new AgentError("dropped", "It closed the stream without a word.");
    const ids = first.taskId + first.contextId;
    if ((first.type !== "message" && !first.taskId) || ids.length > LONGEST_ID_CHARS || !isStorable(ids)) {
      throw new AgentError("garbled", "It gave the task no usable id.");
    }
    return { first, rest };
  } catch (error) {
    if (!(error instanceof AgentError)) throw error;
    if (isGone(error)) throw new AgentError("lost", FORGOTTEN);
    if (!(error instanceof Outage) && error.fault !== "setup") {
      throw new AgentError("lost", `The agent did not confirm the message. ${error.message}`);
    }
    await witness.unsent();
    throw error;
  }
}

function* conclude(link: Link, view: TaskView, witness: Witness): Generator<ReplyPart> {
  const { id = "", stage = "completed", text: said = "" } = view.status ?? {};
  if (stage !== "auth-required") witness.settled(stage === "input-required" ? id : null);
  const failure = FAILURES[stage];
  if (failure) throw new AgentError(failure.fault, `${failure.words} ${link.redactor.quote(said)}`.trim());
  const { parts, text } = view.close();
  yield* parts;
  yield { type: "end", finishReason: stage, calls: [], opaque: null, text };
}

/** One turn with an A2A agent. Aborting only stops the listening: the remote task goes on until it is cancelled. */
export async function* converse(
  connector: A2aConnector,
  { letter, taskId, answeredId }: Conversation,
  secrets: SecretValues,
  witness: Witness,
  signal: AbortSignal,
): AsyncGenerator<ReplyPart> {
  const attempts = BACK_OFF_MS.length + 1;
  // A task that is already running is worth waiting for, for as long as the monitors allow.
  const link = yield* retrying(() => openLink(connector, secrets, signal), taskId ? Infinity : attempts, signal);
  const view = new TaskView(link.redactor, answeredId);
  if (!letter) {
    yield* follow(link, taskId, view, signal);
    return yield* conclude(link, view, witness);
  }

  if (taskId && !letter.taskId && (await stopTask(link, taskId, signal))) await witness.cancelled(taskId);
  const { first, rest } = yield* retrying(() => post(link, letter, witness, signal), attempts, signal);
  await witness.attached({ taskId: first.taskId, contextId: first.contextId });
  if (first.type === "message") {
    view.take({ ...first, type: "status", status: { id: "", stage: "completed", text: first.text } });
  } else {
    yield { type: "progress", chars: 0 };
    yield* view.take(first);
    if (view.isWorking) yield* listen(rest, view);
    // The stream of an answer need not repeat what the task had made before it asked.
    if (view.isWorking || (letter.taskId && view.status?.stage === "completed")) {
      yield* follow(link, first.taskId, view, signal);
    }
  }
  yield* conclude(link, view, witness);
}
