export type TaskAddress = { taskId: string; contextId: string };

/** What is known of the task that an A2A agent runs for a delegation. */
export type RemoteTask = {
  /** While `sending`, a message has left and nothing has come back. `asking` waits for a person's answer. */
  state: "sending" | "running" | "asking" | "over";
  /** Empty until the agent names them. An agent that answers with a bare message never names a task. */
  taskId: string;
  contextId: string;
  /** The turn that sent the last message. */
  turn: number;
  /** The length of the run's log when the task was sent. Calls proposed by then were an earlier task's. */
  sinceSeq: number;
  /** How many of the delegation's waiting notes that message carried. */
  toldNotes: number;
  /** The status in which it last asked, so that a late copy of it is not taken for a new question. */
  questionId: string | null;
  /** Output that has been charged for. Re-attaching brings it again. */
  countedChars: number;
  cancelAttempts: number;
};

/** Listen to the task that is running, answer its question, or start a task in place of any that there is. */
export type Errand = "attach" | "answer" | "start";

export function errandFor(remote: RemoteTask | null, notes: string[]): Errand {
  if (!remote) return "start";
  if (notes.length <= remote.toldNotes) return "attach";
  return remote.state === "asking" ? "answer" : "start";
}

export function isOpen(remote: RemoteTask | null): remote is RemoteTask {
  return remote !== null && remote.state !== "over" && remote.taskId !== "";
}

/** A message has left, and there is no task to ask what became of it. */
export function isLost(remote: RemoteTask | null, notes: string[]): boolean {
  return remote?.state === "sending" || (errandFor(remote, notes) === "attach" && !remote?.taskId);
}
