import { type Conversation, converse, type Witness } from "@/server/connectors/agents/a2a/converse";
import type { Prompt, ReplyPart } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { A2aConnector } from "@/server/contract/a2a";
import { type Errand, errandFor, isOpen, type RemoteTask, type TaskAddress } from "@/server/rules/a2a/remote-task";
import { loadDelegation } from "@/server/store/delegations";
import type { DelegationRow } from "@/server/store/rows";
import { changeRun, type RunChange } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import type { Interrupts } from "../../context/round";
import { storeTask, taskOf } from "./task";

/** How long a turn that is no longer wanted still waits for its task's id, without which it cannot be cancelled. */
const LAST_CALL_MS = 3000;

/** One turn with an A2A agent. It writes down each message before it leaves, and the task's id as soon as it comes. */
export class RemoteTurn implements Witness {
  /** Set once the task has ended or has asked. */
  outcome: { questionId: string | null } | null = null;
  /** Text heard in this turn, including any that an earlier turn heard too. */
  heardChars = 0;
  private readonly errand: Errand;
  private readonly before: DelegationRow & { remote: RemoteTask | null };
  private readonly hangUp = new AbortController();
  private isUnconfirmed = false;
  private isUnwanted = false;

  constructor(
    private readonly connector: A2aConnector,
    delegation: DelegationRow,
    remote: RemoteTask | null,
    private readonly prompt: Prompt,
  ) {
    this.before = { ...delegation, remote };
    this.errand = errandFor(remote, delegation.notes);
  }

  /**
   * An interrupt only detaches. Like a tool call, a message that has left is let arrive first: hanging up before the agent
   * has named the task would leave nothing to come back to.
   */
  async *parts(interrupts: Interrupts, tripped: AbortSignal): AsyncGenerator<ReplyPart> {
    const secrets = await readSecrets(secretNames(this.connector));
    const over = AbortSignal.any([interrupts.all, tripped]);
    let lastCall: NodeJS.Timeout | undefined;
    const leave = (): void => {
      this.isUnwanted = true;
      if (!this.isUnconfirmed) this.hangUp.abort();
      else if (over.aborted) lastCall ??= setTimeout(() => this.hangUp.abort(), LAST_CALL_MS);
    };
    const signals = [interrupts.reply, interrupts.all, tripped];
    for (const signal of signals) signal.addEventListener("abort", leave);
    if (signals.some(({ aborted }) => aborted)) leave();
    try {
      yield* converse(this.connector, this.conversation(), secrets, this, this.hangUp.signal);
    } catch (error) {
      if (error !== this.hangUp.signal.reason) throw error;
    } finally {
      for (const signal of signals) signal.removeEventListener("abort", leave);
      clearTimeout(lastCall);
      this.hangUp.abort();
    }
  }

  /** The part without the text that an earlier turn was charged for. */
  uncounted(part: ReplyPart): ReplyPart {
    if (part.type !== "text" || part.channel !== "text") return part;
    const counted = this.errand === "start" ? 0 : (this.before.remote?.countedChars ?? 0);
    const repeated = Math.max(0, counted - this.heardChars);
    this.heardChars += part.text.length;
    return { ...part, text: part.text.slice(repeated) };
  }

  cancelled(taskId: string): Promise<void> {
    return this.note(async (change, { id }) => change.emit("remote.cancelled", { taskId, fault: null }, id));
  }

  async sending(): Promise<void> {
    const { remote, notes, turnCount: turn, epoch } = this.before;
    const kept = this.errand === "answer" ? remote : null;
    const intent: Omit<RemoteTask, "sinceSeq"> = {
      state: "sending",
      turn,
      toldNotes: notes.length,
      cancelAttempts: 0,
      contextId: remote?.contextId ?? "",
      taskId: kept?.taskId ?? "",
      questionId: kept?.questionId ?? null,
      countedChars: kept?.countedChars ?? 0,
    };
    this.hangUp.signal.throwIfAborted();
    this.isUnconfirmed = true;
    await this.note(async (change, delegation) => {
      if (delegation.state !== "working" || delegation.epoch !== epoch) return this.hangUp.abort();
      storeTask(change, delegation, { ...intent, sinceSeq: kept?.sinceSeq ?? change.run.lastSeq });
    });
    this.hangUp.signal.throwIfAborted();
  }

  async unsent(): Promise<void> {
    await this.confirm((change, delegation) => storeTask(change, delegation, this.before.remote));
  }

  async attached(task: TaskAddress): Promise<void> {
    await this.confirm((change, delegation, intent) => {
      storeTask(change, delegation, { ...intent, ...task, state: "running" });
      if (task.taskId) change.emit("remote.attached", task, delegation.id);
    });
  }

  settled(questionId: string | null): void {
    this.outcome = { questionId };
  }

  private conversation(): Conversation {
    const { remote, id, agent } = this.before;
    const taskId = isOpen(remote) || this.errand === "attach" ? (remote?.taskId ?? "") : "";
    const answeredId = this.errand === "start" ? null : (remote?.questionId ?? null);
    if (this.errand === "attach") return { letter: null, taskId, answeredId };
    const letter = {
      text: this.prompt.messages.map(({ text }) => text).join("\n\n"),
      taskId: this.errand === "answer" ? taskId : "",
      contextId: remote?.contextId ?? "",
      metadata: { watchbill: { session: id, agent } },
    };
    return { letter, taskId, answeredId };
  }

  private async confirm(
    record: (change: RunChange, delegation: DelegationRow, intent: RemoteTask) => void,
  ): Promise<void> {
    await this.note(async (change, delegation) => {
      const intent = await taskOf(change, delegation);
      if (intent?.turn === this.before.turnCount) record(change, delegation, intent);
    });
    this.isUnconfirmed = false;
    if (this.isUnwanted) this.hangUp.abort();
  }

  private note(record: (change: RunChange, delegation: DelegationRow) => Promise<void>): Promise<void> {
    const { id, runId } = this.before;
    return changeRun(runId, async (change) => record(change, await loadDelegation(change.tx, id)));
  }
}
