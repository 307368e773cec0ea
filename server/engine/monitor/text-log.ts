import type { Channel, TextPiece } from "@/server/contract/events";
import type { Readings } from "@/server/contract/supervision";
import { log } from "@/server/log";
import { publish } from "@/server/store/notices";
import { changeRun, type RunChange } from "@/server/store/run-change";

const STORE_EVERY_MS = 1000;
const CHANNELS: Channel[] = ["reasoning", "text"];

export type TurnAddress = { runId: string; delegationId: string; turn: number };

/** The text of one turn: each piece goes to viewers at once, and to the event log in batches. */
export class TextLog {
  readonly text: Record<Channel, string> = { text: "", reasoning: "" };
  private readonly stored: Record<Channel, number> = { text: 0, reasoning: 0 };
  private readonly shown: Record<Channel, number> = { text: 0, reasoning: 0 };
  private showing: NodeJS.Immediate | undefined;
  private timer: NodeJS.Timeout | undefined;
  private storing: Promise<void> = Promise.resolve();

  constructor(
    private readonly address: TurnAddress,
    private readonly readings: () => Readings,
  ) {}

  append(channel: Channel, text: string): void {
    this.showing ??= setImmediate(() => this.show());
    this.text[channel] += text;
    this.timer ??= setTimeout(() => {
      this.storing = this.storeBatch();
    }, STORE_EVERY_MS);
  }

  /** Stops batching. What is left is stored by `emitRest`, in the transaction that ends the turn. */
  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.show();
    await this.storing;
  }

  emitRest(change: RunChange): TextPiece[] {
    const pieces = this.piecesAfter(this.stored);
    for (const piece of pieces) change.emit("turn.streamed", piece, this.address.delegationId);
    return pieces;
  }

  private piecesAfter(offsets: Record<Channel, number>): TextPiece[] {
    const { turn } = this.address;
    return CHANNELS.filter((channel) => offsets[channel] < this.text[channel].length).map((channel) => {
      const offset = offsets[channel];
      return { turn, channel, offset, text: this.text[channel].slice(offset) };
    });
  }

  /** Chunks that arrived together go out as one piece. */
  private show(): void {
    clearImmediate(this.showing);
    this.showing = undefined;
    const { runId, delegationId } = this.address;
    for (const piece of this.piecesAfter(this.shown)) {
      this.shown[piece.channel] += piece.text.length;
      publish({ type: "text", piece: { runId, delegationId, ...piece } });
    }
  }

  private async storeBatch(): Promise<void> {
    try {
      const pieces = await changeRun(this.address.runId, async (change) => {
        change.emit("monitor.measured", this.readings(), this.address.delegationId);
        return this.emitRest(change);
      });
      for (const { channel, offset, text } of pieces) this.stored[channel] = offset + text.length;
    } catch (err) {
      log.warn({ err, runId: this.address.runId }, "could not store streamed text; it stays for the next batch");
    }
    this.timer = undefined;
  }
}
