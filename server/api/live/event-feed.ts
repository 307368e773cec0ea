import type { RunEvent } from "@/server/contract/events";
import { listEvents } from "@/server/store/read-events";
import { logIfOurs } from "../failures";

const BATCH_EVENTS = 200;
const RETRY_MS = 1000;

/**
 * One viewer's place in one run's log. It holds a cursor and never a queue: whatever happens while a batch is
 * unacknowledged is read from the store afterwards, so a slow viewer costs one batch.
 */
export class EventFeed {
  private busy = false;
  private behind = false;
  private stopped = false;

  /** `deliver` resolves when the viewer has the batch. */
  constructor(
    private readonly runId: string,
    private cursor: number,
    private readonly deliver: (events: RunEvent[]) => Promise<void>,
  ) {}

  /** The log may have grown. `committed` spares a read when it is exactly what comes next. */
  wake(committed?: RunEvent[]): void {
    if ((committed?.at(-1)?.seq ?? Infinity) <= this.cursor) return;
    const isNext = !this.busy && committed?.[0]?.seq === this.cursor + 1;
    if (!isNext) this.behind = true;
    if (!this.busy) void this.pump(isNext ? committed : []);
  }

  stop(): void {
    this.stopped = true;
  }

  private async pump(first: RunEvent[]): Promise<void> {
    this.busy = true;
    try {
      await this.send(first);
      while (this.behind && !this.stopped) {
        this.behind = false;
        const page = await listEvents({ runId: this.runId, after: this.cursor, limit: BATCH_EVENTS });
        if (page.nextCursor !== null) this.behind = true;
        await this.send(page.items);
      }
    } catch (error) {
      if (this.stopped) return;
      logIfOurs(error, "reading events for a socket");
      setTimeout(() => this.wake(), RETRY_MS).unref();
    } finally {
      this.busy = false;
    }
  }

  private async send(events: RunEvent[]): Promise<void> {
    const last = events.at(-1);
    if (!last || this.stopped) return;
    this.cursor = last.seq;
    await this.deliver(events);
  }
}
