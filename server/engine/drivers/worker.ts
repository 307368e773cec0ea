import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { transaction } from "@/server/store/database";
import { loadDelegation, updateDelegation } from "@/server/store/delegations";
import { isCurrent, type Lease } from "@/server/store/leases";
import { isOutage } from "@/server/store/outages";
import { changeRunWith } from "@/server/store/run-change";
import { loadWorkRows } from "@/server/store/work-rows";
import type { Interrupts, Recorder, Round, Working } from "../context/round";
import { park, requeue } from "../context/waiting";
import { workFrom } from "../context/work";
import { type Conversation, NOTHING_SAID, readConversation } from "../conversation/conversation";
import { escalateStuck } from "../inbox/items";
import { driveA2a } from "./a2a/drive";
import { driveModel } from "./model";
import { driveToolStep } from "./tool-step";

const FAULTS_ALLOWED = 3;
const OUTAGE_RETRY_MS = 500;
/** This long after a round began, the process may have been frozen, and another replica may have taken over. */
const SUSPECT_MS = 2000;
/** The rounds of one run's workers may share a transaction. */
const ROUNDS = "rounds";

function drive(work: Working): Promise<Round> {
  if (work.step.call) return driveToolStep(work, work.step.call);
  return work.agent?.connector.type === "a2a" ? driveA2a(work) : driveModel(work);
}

/**
 * Works on one delegation until it ends or has to wait. Each round is one transaction, which stores what the last move
 * brought back and decides the next, and then that move. All that it knows is in the tables, so any process can take over.
 */
export class Worker {
  /** Known from the first round on. */
  agent: string | undefined;
  /** Why the database cannot store this worker's round, while it cannot. */
  outage: string | null = null;
  private conversation: Conversation | undefined;
  private reply = new AbortController();
  private readonly all = new AbortController();
  private seenSeq = 0;
  private interruptedAtSeq = 0;
  private leaseSeenAt = 0;
  private leaving = false;
  private silenced = false;

  constructor(readonly lease: Lease) {
    if (lease.epoch === 1) this.conversation = NOTHING_SAID;
  }

  /** Stops the reply being streamed, unless it was asked for in the knowledge of event `seq`. */
  interrupt(seq: number): void {
    this.interruptedAtSeq = Math.max(this.interruptedAtSeq, seq);
    if (seq > this.seenSeq) this.reply.abort();
  }

  /** Stops the reply being streamed, or the one that the round under way is about to ask for. */
  silence(): void {
    this.silenced = true;
    this.reply.abort();
  }

  /** For when the lease has gone. The answer to an effect that has been sent is still awaited, and recorded. */
  stop(): void {
    this.all.abort();
    this.reply.abort();
  }

  /** Hands the delegation back to the queue, after letting a tool call that is under way finish. */
  leave(): void {
    this.leaving = true;
    this.reply.abort();
  }

  async run(): Promise<void> {
    let record: Recorder | undefined;
    try {
      for (let round = await this.round(); round.type === "go"; round = await this.round(record)) {
        record = undefined;
        await this.confirmLease();
        record = await round.move(this.interrupts());
      }
    } catch (err) {
      log.error({ err, ...this.lease }, "work on a delegation failed");
      await this.giveBack(record);
    }
  }

  private interrupts(): Interrupts {
    return { all: this.all.signal, reply: this.reply.signal, confirmLease: () => this.confirmLease() };
  }

  private async round(record?: Recorder): Promise<Round> {
    this.silenced = false;
    this.leaseSeenAt = Date.now();
    const { round, work, seq } = await this.change(async (work) => ({
      round: await this.decide(work, record),
      work,
      seq: work.change.run.lastSeq,
    }));
    this.agent = work.delegation.agent;
    this.conversation = work.conversation;
    this.seenSeq = seq;
    this.reply = new AbortController();
    if (this.all.signal.aborted || this.leaving || this.silenced || this.interruptedAtSeq > seq) this.reply.abort();
    return round;
  }

  private async decide(work: Working, record?: Recorder): Promise<Round> {
    const { change, delegation } = work;
    await record?.(work, isCurrent(this.lease, delegation));
    if (!isCurrent(this.lease, delegation)) return { type: "ended" };
    if (this.leaving || change.holds.has("all")) {
      requeue(change, delegation);
      return { type: "wait" };
    }
    const round = await drive(work);
    if (round.type === "wait") await park(change, delegation);
    return round;
  }

  private change<Result>(body: (work: Working) => Promise<Result>): Promise<Result> {
    const { runId, delegationId } = this.lease;
    return this.outlastOutage(() =>
      changeRunWith(
        runId,
        (tx) => Promise.all([loadWorkRows(tx, delegationId), readConversation(tx, delegationId, this.conversation)]),
        async (change, [rows, conversation]) => body({ ...(await workFrom(change, rows)), conversation }),
        ROUNDS,
      ),
    );
  }

  /** However long it lasts, because what the last move brought back is nowhere else. */
  private async outlastOutage<Result>(attempt: () => Promise<Result>): Promise<Result> {
    for (;;) {
      try {
        const result = await attempt();
        this.outage = null;
        return result;
      } catch (error) {
        if (!isOutage(error)) throw error;
        if (!this.outage)
          log.warn({ cause: error.message, ...this.lease }, "waiting for the database to store a round");
        this.outage = error.message;
        await sleep(OUTAGE_RETRY_MS, undefined, { ref: false });
      }
    }
  }

  private async confirmLease(): Promise<void> {
    while (!this.all.signal.aborted && Date.now() - this.leaseSeenAt > SUSPECT_MS) {
      const delegation = await this.outlastOutage(() =>
        transaction((tx) => {
          this.leaseSeenAt = Date.now();
          return loadDelegation(tx, this.lease.delegationId);
        }),
      );
      if (!isCurrent(this.lease, delegation)) this.stop();
    }
  }

  /** A fault of ours may pass. One that keeps coming back must not loop in silence. */
  private async giveBack(unstored: Recorder | undefined): Promise<void> {
    // The commit that failed may have happened after all.
    this.conversation = undefined;
    // As by a worker without the lease, which stores what happened and acts on none of it.
    if (unstored) {
      await this.change((work) => unstored(work, false)).catch((err) =>
        log.error({ err, ...this.lease }, "could not store what the last move brought back"),
      );
    }
    // The fault may lie in reading it.
    this.conversation = NOTHING_SAID;
    await this.change(async (work) => {
      const { change, delegation } = work;
      if (!isCurrent(this.lease, delegation)) return;
      const message = "Watchbill met an error of its own; its log has the details.";
      if (delegation.retryCount >= FAULTS_ALLOWED) {
        // An item, not a failure: failing would ask the pattern what comes next, and the fault may lie there.
        await escalateStuck(work, { reason: "internal_error", message }, message, true);
        return park(change, delegation);
      }
      updateDelegation(change.tx, delegation, { retryCount: delegation.retryCount + 1 });
      change.emit("delegation.recovered", { cause: message }, delegation.id);
      requeue(change, delegation);
    });
  }
}
