import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/server/log";
import { db } from "@/server/store/database";
import { loadDelegation, updateDelegation } from "@/server/store/delegations";
import type { Lease } from "@/server/store/leases";
import { DatabaseLost } from "@/server/store/outages";
import type { DelegationRow } from "@/server/store/rows";
import { changeRun, changeRunWith, type RunChange } from "@/server/store/run-change";
import { loadWorkRows } from "@/server/store/work-rows";
import { escalateStuck } from "../inbox";
import { park, requeue } from "../run/waiting";
import type { Move, Recorder } from "./move";
import { nextMove } from "./next-move";
import { loadWork, type Work, workFrom } from "./work";

const FAULTS_ALLOWED = 3;
const OUTAGE_RETRY_MS = 500;
const OUTAGE_RETRIES = 600;
/** A round that took this long may span a freeze, during which another replica may have taken over. */
const SUSPECT_MS = 2000;

export function holds(lease: Lease, delegation: DelegationRow): boolean {
  return delegation.state === "working" && delegation.epoch === lease.epoch;
}

/**
 * Works on one delegation until it ends or has to wait. Each round is one transaction, which stores what the last
 * move brought back and decides the next, and then that move. Nothing is kept in memory between rounds, so any
 * process can take over from the tables.
 */
export class Worker {
  private reply = new AbortController();
  private readonly all = new AbortController();
  private seenSeq = 0;
  private interruptedAtSeq = 0;
  private leaving = false;
  private stale = false;

  constructor(
    readonly lease: Lease,
    readonly agent: string,
  ) {}

  /** Stops the reply being streamed, unless it was asked for in the knowledge of event `seq`. */
  interrupt(seq: number): void {
    this.interruptedAtSeq = Math.max(this.interruptedAtSeq, seq);
    if (seq > this.seenSeq) this.reply.abort();
  }

  /** Stops the reply being streamed, or the one that the round under way is about to ask for. */
  rethink(): void {
    this.stale = true;
    this.reply.abort();
  }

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
    try {
      let move = await this.round();
      while (move) move = await this.round(await move({ all: this.all.signal, reply: this.reply.signal }));
    } catch (err) {
      log.error({ err, ...this.lease }, "work on a delegation failed");
      await changeRun(this.lease.runId, (change) => this.giveBack(change));
    }
  }

  private async round(record?: Recorder): Promise<Move | null> {
    this.stale = false;
    const startedAt = Date.now();
    const [move, seq] = await this.commit(record);
    if (move && Date.now() - startedAt > SUSPECT_MS) {
      if (!holds(this.lease, await loadDelegation(db(), this.lease.delegationId))) return null;
    }
    this.seenSeq = seq;
    this.reply = new AbortController();
    if (this.all.signal.aborted || this.leaving || this.stale || this.interruptedAtSeq > seq) this.reply.abort();
    return move;
  }

  /** Waits out an outage of the database, because what the last move brought back is nowhere else. */
  private async commit(record?: Recorder): Promise<readonly [Move | null, number]> {
    for (let retries = 0; ; retries++) {
      try {
        return await changeRunWith(
          this.lease.runId,
          (tx) => loadWorkRows(tx, this.lease.delegationId),
          async (change, rows) =>
            [await this.decide(await workFrom(change, rows), record), change.run.lastSeq] as const,
          this.agent,
        );
      } catch (error) {
        if (!(error instanceof DatabaseLost) || retries === OUTAGE_RETRIES) throw error;
        await sleep(OUTAGE_RETRY_MS);
      }
    }
  }

  private async decide(work: Work, record?: Recorder): Promise<Move | null> {
    const { change } = work;
    await record?.(work, holds(this.lease, work.delegation));
    if (!holds(this.lease, work.delegation)) return null;
    if (!this.leaving && !change.holds.has("all")) return nextMove(work);
    await requeue(change, work.delegation);
    return null;
  }

  /** A fault of ours may pass, such as a lost connection. One that keeps coming back must not loop in silence. */
  private async giveBack(change: RunChange): Promise<void> {
    const delegation = await loadDelegation(change.tx, this.lease.delegationId);
    if (!holds(this.lease, delegation)) return;
    const message = "Watchbill met an error of its own; its log has the details.";
    if (delegation.setbacks >= FAULTS_ALLOWED) {
      // An item, not a failure: failing would ask the pattern what comes next, and the fault may lie there.
      const failure = { reason: "internal_error", message } as const;
      await updateDelegation(change.tx, delegation, { heldFor: "stuck", failure, blameless: true });
      await escalateStuck(await loadWork(change, delegation.id), message);
      return park(change, delegation);
    }
    await updateDelegation(change.tx, delegation, { setbacks: delegation.setbacks + 1 });
    change.emit("delegation.recovered", { cause: message }, delegation.id);
    await requeue(change, delegation);
  }
}
