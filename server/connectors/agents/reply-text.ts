import type { Channel } from "@/server/contract/events";
import { LIMITS } from "@/server/contract/limits";
import type { Redactor } from "../redactor";
import { AgentError, type ReplyPart } from "./types";

/** Holds one reply's output to its size limit, and keeps secrets out of its text however the pieces are cut. */
export class ReplyText {
  private readonly held: Record<Channel, string> = { reasoning: "", text: "" };
  private chars = 0;

  constructor(private readonly redactor: Redactor) {}

  get begun(): boolean {
    return this.chars > 0;
  }

  add(channel: Channel, piece: string): ReplyPart[] {
    this.count(piece.length);
    const { ready, held } = this.redactor.split(this.held[channel] + piece);
    this.held[channel] = held;
    return ready ? [{ type: "text", channel, text: ready }] : [];
  }

  /** For output that is not shown as it comes. */
  progress(chars: number): ReplyPart[] {
    this.count(chars);
    return chars > 0 ? [{ type: "progress", chars }] : [];
  }

  *rest(): Generator<ReplyPart> {
    for (const channel of ["reasoning", "text"] as const) {
      if (this.held[channel]) yield { type: "text", channel, text: this.redactor.text(this.held[channel]) };
    }
  }

  private count(chars: number): void {
    this.chars += chars;
    if (this.chars > LIMITS.replyChars) {
      throw new AgentError("garbled", `The reply is longer than ${LIMITS.replyChars} characters.`);
    }
  }
}
