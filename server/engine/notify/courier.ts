import { AsyncResource } from "node:async_hooks";
import { setMaxListeners } from "node:events";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { log } from "@/server/log";
import { announce, type Notice, onNotice } from "@/server/store/notices";
import { type Claim, claimDeliveries } from "@/server/store/outbox";
import { deliver } from "./deliver";

/** Attempts under way for each notifier. Each has its own, so one that hangs keeps only itself waiting. */
const SLOTS = 8;
/** A healthy receiver answers within this, and is spared a second copy. */
const PARTING_MS = 1000;

type Lane = { busy: number; claiming: boolean; mayHaveMore: boolean };

/** This process's share of the outbox: it claims what is due and makes each attempt a DBOS workflow. */
export class Courier {
  private readonly lanes = new Map<string, Lane>();
  private readonly stop = new AbortController();
  private readonly workflow = DBOS.registerWorkflow((claim: Claim) => deliver(claim, this.stop.signal), {
    name: "deliverNotification",
  });
  private unsubscribe: (() => void) | undefined;

  constructor(private readonly executor: string) {
    setMaxListeners(0, this.stop.signal);
  }

  start(): void {
    // Bound to this context: DBOS would make a workflow started from inside another one its child.
    this.unsubscribe = onNotice(AsyncResource.bind((notice: Notice) => this.hear(notice)));
  }

  /** Claims nothing more, and soon cuts short what is under way. */
  leave(): void {
    this.unsubscribe?.();
    this.unsubscribe = undefined;
    const reason = "The server shut down during this attempt, so the message may have arrived.";
    setTimeout(() => this.stop.abort(reason), PARTING_MS).unref();
  }

  private hear(notice: Notice): void {
    if (notice.type !== "deliver") return;
    const lane = this.lanes.get(notice.notifier) ?? { busy: 0, claiming: false, mayHaveMore: true };
    this.lanes.set(notice.notifier, lane);
    lane.mayHaveMore = true;
    void this.fill(notice.notifier, lane);
  }

  private async fill(notifier: string, lane: Lane): Promise<void> {
    if (lane.claiming) return;
    lane.claiming = true;
    try {
      while (lane.mayHaveMore && lane.busy < SLOTS && this.unsubscribe) {
        const free = SLOTS - lane.busy;
        lane.mayHaveMore = false;
        const claims = await claimDeliveries(notifier, free, this.executor);
        if (claims.length === free) lane.mayHaveMore = true;
        if (claims.length > 0) announce(["deliveries"]);
        for (const claim of claims) void this.launch(claim, lane);
      }
    } catch (err) {
      log.warn({ err, notifier }, "could not claim notifications; the sweeper will try again");
    } finally {
      lane.claiming = false;
    }
  }

  private async launch(claim: Claim, lane: Lane): Promise<void> {
    lane.busy += 1;
    try {
      const handle = await DBOS.startWorkflow(this.workflow, { workflowID: `${claim.id}:${claim.epoch}` })(claim);
      await handle.getResult();
    } catch (err) {
      log.warn({ err, deliveryId: claim.id }, "could not see a notification through; its claim will lapse");
    }
    lane.busy -= 1;
    await this.fill(claim.notifier, lane);
  }
}
