import { DBOS } from "@dbos-inc/dbos-sdk";
import { DAY_MS } from "@/server/contract/time";
import { log } from "@/server/log";
import { announce } from "@/server/store/notices";
import { foldLimitUses, pruneRuns, pruneTestDeliveries, pruneTrustChanges } from "@/server/store/retention";

const WORKFLOWS = 500;

/** Our tables hold the record; DBOS's own is kept only long enough to look into a fault. */
async function pruneWorkflows(): Promise<number> {
  const endTime = new Date(Date.now() - DAY_MS).toISOString();
  const old = await DBOS.listWorkflows({ endTime, limit: WORKFLOWS, loadInput: false, loadOutput: false });
  if (old.length > 0) await DBOS.deleteWorkflows(old.map(({ workflowID }) => workflowID));
  return old.length;
}

/** Deletes what is no longer kept, a batch at a time. Safe to run on several replicas at once. */
export class Housekeeper {
  private round: Promise<void> | undefined;
  private leaving = false;

  constructor(private readonly retentionDays: number | undefined) {}

  tidy(): Promise<void> {
    this.round ??= this.prune()
      .catch((err) => log.warn({ err }, "could not prune old records; the next round will try again"))
      .finally(() => {
        this.round = undefined;
      });
    return this.round;
  }

  /** Resolves after the batch that is under way. */
  async leave(): Promise<void> {
    this.leaving = true;
    await this.round;
  }

  private async prune(): Promise<void> {
    await this.exhaust(pruneWorkflows);
    if (!this.retentionDays) return;
    const before = new Date(Date.now() - this.retentionDays * DAY_MS);
    const runs = await this.exhaust(() => pruneRuns(before));
    await this.exhaust(() => pruneTrustChanges(before));
    await this.exhaust(() => pruneTestDeliveries(before));
    await this.exhaust(foldLimitUses);
    if (runs === 0) return;
    log.info({ runs, before }, "pruned old runs");
    announce(["runs", "inbox", "deliveries"]);
  }

  private async exhaust(batch: () => Promise<number>): Promise<number> {
    let total = 0;
    while (!this.leaving) {
      const count = await batch();
      if (count === 0) break;
      total += count;
    }
    return total;
  }
}
