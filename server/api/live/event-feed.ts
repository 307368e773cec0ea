import type { RunEvent } from "@/server/contract/events";
import { listEvents } from "@/server/store/read-events";
import { logIfOurs } from "../failures";

const PAGE_EVENTS = 200;
const BATCH_CHARS = 1_000_000;
const RETRY_MS = 1000;

/** A page of large tool results would be more than a WebSocket client takes in one message. */
function* batchesOf(events: RunEvent[]): Generator<RunEvent[]> {
  let batch: RunEvent[] = [];
  let chars = 0;
  for (const event of events) {
    batch.push(event);
    chars += JSON.stringify(event.data).length;
    if (chars < BATCH_CHARS) continue;
    yield batch;
    batch = [];
    chars = 0;
  }
  if (batch.length > 0) yield batch;
}

/**
 * One viewer's place in one run's log. It holds a cursor and never a queue: whatever happens while a batch is
 * unacknowledged is read from the store afterwards, so a slow viewer costs one page.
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
        const page = await listEvents({ runId: this.runId, after: this.cursor, limit: PAGE_EVENTS });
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
    this.cursor = events.at(-1)?.seq ?? this.cursor;
    for (const batch of batchesOf(events)) {
      if (this.stopped) return;
      await this.deliver(batch);
    }
  }
}
