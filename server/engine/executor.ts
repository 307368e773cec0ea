import { AsyncResource } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { log } from "@/server/log";
import { claimSlots, type Lease, renewLeases } from "@/server/store/leases";
import { type Notice, onNotice } from "@/server/store/notices";
import { REPLICA } from "@/server/store/replicas";
import { noteDone } from "./pulse";
import { recallRemoteTask } from "./remote/recall";
import { classifyStep } from "./run/classify";
import { Shift } from "./shift";
import { Worker } from "./work/worker";

const RENEW_EVERY_MS = 2000;

function keyOf({ delegationId, epoch }: Lease): string {
  return `${delegationId}:${epoch}`;
}

/** This process's share of the work: it claims queued delegations and runs them in DBOS workflows, many to one when busy. */
export class Executor {
  readonly id = REPLICA;
  private readonly workers = new Map<string, Worker>();
  /** Agents whose queue is being read, and whether it must be read once more after that. */
  private readonly filling = new Map<string, boolean>();
  private readonly workflow = DBOS.registerWorkflow((id: string) => this.workShift(id), { name: "workShift" });
  private readonly classification = DBOS.registerWorkflow(classifyStep, { name: "classifyStep" });
  private readonly recall = DBOS.registerWorkflow(recallRemoteTask, { name: "recallRemoteTask" });
  /** Shifts whose workflow is being stored, by its id. */
  private readonly beginning = new Map<string, Shift<Worker>>();
  private shift: Shift<Worker> | undefined;
  private unsubscribe: (() => void) | undefined;
  private renewal: NodeJS.Timeout | undefined;
  private leaving = false;

  start(): void {
    // Bound to this context: DBOS would make a workflow started from inside another one its child.
    this.unsubscribe = onNotice(AsyncResource.bind((notice: Notice) => this.hear(notice)));
    noteDone("leases");
    this.renewal = setInterval(() => void this.renew(), RENEW_EVERY_MS);
  }

  /** Claims nothing more, and asks each worker to hand its delegation back. */
  leave(): void {
    this.leaving = true;
    for (const worker of this.workers.values()) worker.leave();
  }

  stop(): void {
    this.unsubscribe?.();
    clearInterval(this.renewal);
    for (const worker of this.workers.values()) worker.stop();
  }

  private hear(notice: Notice): void {
    if (notice.type === "work") void this.fill(notice.agent);
    if (notice.type === "classify") {
      DBOS.startWorkflow(this.classification)(notice.runId, notice.stepId).catch((err) =>
        log.warn({ err, runId: notice.runId }, "could not start a classification; the sweeper will try again"),
      );
    }
    if (notice.type === "recall" && !this.leaving) {
      DBOS.startWorkflow(this.recall)(notice.runId, notice.delegationId).catch((err) =>
        log.warn({ err, runId: notice.runId }, "could not start to cancel a remote task; the sweeper will try again"),
      );
    }
    if (notice.type === "held") {
      for (const worker of this.workers.values()) if ((notice.agent ?? worker.agent) === worker.agent) worker.rethink();
    }
    if (notice.type !== "interrupt") return;
    for (const worker of this.workers.values()) {
      if (worker.lease.delegationId !== notice.delegationId) continue;
      if (notice.ended) worker.stop();
      else worker.interrupt(notice.seq);
    }
  }

  private async fill(agent: string): Promise<void> {
    const alreadyFilling = this.filling.has(agent);
    this.filling.set(agent, true);
    if (alreadyFilling) return;
    try {
      while (this.filling.get(agent) && !this.leaving) {
        this.filling.set(agent, false);
        for (const lease of await claimSlots(agent, this.id)) void this.launch(lease, agent);
      }
    } catch (err) {
      log.warn({ err, agent }, "could not claim work; the sweeper will try again");
    } finally {
      this.filling.delete(agent);
    }
  }

  private async launch(lease: Lease, agent: string): Promise<void> {
    const worker = new Worker(lease, agent);
    this.workers.set(keyOf(lease), worker);
    if (this.leaving) worker.leave();
    if (this.shift?.takeOn(worker)) return;
    const workflowID = randomUUID();
    const shift = new Shift(worker);
    this.shift = shift;
    this.beginning.set(workflowID, shift);
    try {
      await DBOS.startWorkflow(this.workflow, { workflowID })(workflowID);
    } catch (err) {
      this.beginning.delete(workflowID);
      for (const dropped of shift.abandon()) this.workers.delete(keyOf(dropped.lease));
      log.warn({ err, ...lease }, "could not start a workflow; its leases will lapse");
    }
  }

  private async workShift(workflowID: string): Promise<void> {
    const shift = this.beginning.get(workflowID);
    this.beginning.delete(workflowID);
    await shift?.run((worker) => this.work(worker));
  }

  private async work(worker: Worker): Promise<void> {
    try {
      await worker.run();
    } catch (err) {
      log.warn({ err, ...worker.lease }, "could not hand a delegation back; its lease will lapse");
    } finally {
      this.workers.delete(keyOf(worker.lease));
    }
  }

  /** Also stops any worker whose lease has gone, in case the notice of that was lost. */
  private async renew(): Promise<void> {
    const workers = [...this.workers];
    if (workers.length === 0) return noteDone("leases");
    try {
      const ids = workers.map(([, { lease }]) => lease.delegationId);
      const held = new Set((await renewLeases(this.id, ids)).map(keyOf));
      for (const [key, worker] of workers) if (!held.has(key)) worker.stop();
      noteDone("leases");
    } catch (err) {
      log.warn({ err }, "could not renew leases");
    }
  }
}
