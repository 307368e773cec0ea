import { log } from "@/server/log";
import { loadCall } from "@/server/store/calls";
import { loadDelegation } from "@/server/store/delegations";
import { agentsWithQueues, claimSlots, isCurrent, type Lease, lostLeases } from "@/server/store/leases";
import { type Notice, publish } from "@/server/store/notices";
import { REPLICA } from "@/server/store/replicas";
import { changeRun } from "@/server/store/run-change";
import { requeue } from "../context/waiting";
import { loadWork } from "../context/work";
import { Worker } from "../drivers/worker";
import { settleUnanswered } from "../gate/settle";

/** The workers that are running in this process, and the claims that bring it more. */
export class Workers {
  private readonly running = new Set<Worker>();
  /** Agents whose queue is being read, and whether it must be read once more after that. */
  private readonly claiming = new Map<string, boolean>();
  private leaving = false;

  /** Why the database cannot store their rounds, for each worker that is waiting for it. */
  get outages(): string[] {
    return [...this.running].flatMap(({ outage }) => outage ?? []);
  }

  async work(lease: Lease): Promise<void> {
    const worker = new Worker(lease);
    if (this.leaving) worker.leave();
    this.running.add(worker);
    await worker.run().finally(() => this.running.delete(worker));
  }

  hear(notice: Notice): void {
    if (notice.type === "work") void this.claim(notice.agent);
    if (notice.type !== "silence" && notice.type !== "interrupt") return;
    for (const worker of this.running) {
      if (notice.type === "silence") {
        if (!notice.agent || !worker.agent || notice.agent === worker.agent) worker.silence();
      } else if (worker.lease.delegationId === notice.delegationId) {
        if (notice.ended) worker.stop();
        else worker.interrupt(notice.seq);
      }
    }
  }

  /** Makes up for notices that were lost: stops workers whose lease has gone, and fills free slots. */
  async catchUp(): Promise<void> {
    const workers = [...this.running];
    const lost = new Set(await lostLeases(workers.map(({ lease }) => lease)));
    for (const worker of workers) if (lost.has(worker.lease)) worker.stop();
    for (const agent of await agentsWithQueues()) void this.claim(agent);
  }

  /** Claims nothing more, and asks each worker to hand its delegation back. */
  leave(): void {
    this.leaving = true;
    for (const worker of this.running) worker.leave();
  }

  stop(): void {
    for (const worker of this.running) worker.stop();
  }

  private async claim(agent: string): Promise<void> {
    const isUnderWay = this.claiming.has(agent);
    this.claiming.set(agent, true);
    if (isUnderWay) return;
    try {
      while (this.claiming.get(agent) && !this.leaving) {
        this.claiming.set(agent, false);
        for (const { runId, delegationId, epoch } of await claimSlots(agent, REPLICA))
          publish({ type: "job", job: { name: "work", args: [runId, delegationId, epoch] } });
      }
    } catch (err) {
      log.warn({ err, agent }, "could not claim work; the reconciler will try again");
    } finally {
      this.claiming.delete(agent);
    }
  }
}

export function recoverWork(lease: Lease): Promise<void> {
  return changeRun(lease.runId, async (change) => {
    const delegation = await loadDelegation(change.tx, lease.delegationId);
    if (!isCurrent(lease, delegation)) return;
    change.emit("delegation.recovered", { cause: "The server that was working on it stopped." }, delegation.id);
    requeue(change, delegation);
  });
}

export function recoverCall(runId: string, callId: string): Promise<void> {
  return changeRun(runId, async (change) => {
    const call = await loadCall(change.tx, callId);
    if (call.status !== "running") return;
    const work = await loadWork(change, call.delegationId);
    await settleUnanswered(work, call, "The server stopped before the tool answered.");
  });
}
