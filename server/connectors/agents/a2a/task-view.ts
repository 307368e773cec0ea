import type { Channel } from "@/server/contract/events";
import { LIMITS } from "@/server/contract/limits";
import type { Redactor } from "../../redactor";
import { AgentError, type ReplyPart } from "../types";
import type { Output, Status, Update } from "./updates";

/**
 * A remote task as its updates have shown it. Artifacts are the answer and what the agent says on the way is its
 * reasoning. Shown text cannot be taken back, so an artifact that is replaced is shown again, whole.
 */
export class TaskView {
  status: Status | null = null;
  private outputs = new Map<string, string>();
  private latestOutput: string | null = null;
  private lastSaid = "";
  private chars = 0;
  private readonly held: Record<Channel, string> = { text: "", reasoning: "" };
  private readonly parts: ReplyPart[] = [];

  /** `answeredId` is the status whose question has been answered. The agent may still report it for a moment. */
  constructor(
    private readonly redactor: Redactor,
    private readonly answeredId: string | null,
  ) {}

  get isWorking(): boolean {
    return (this.status?.stage ?? "working") === "working";
  }

  /** What is new in the update. */
  take(update: Update): ReplyPart[] {
    if (update.type === "message") this.hear(update.text);
    if (update.type === "output") this.write(update.output, update.append);
    if (update.type === "status") this.move(update.status);
    if (update.type === "task") {
      for (const output of update.outputs) this.write(output, false);
      this.outputs = new Map(
        update.outputs.length > 0 ? update.outputs.map(({ id, text }) => [id, text]) : this.outputs,
      );
      if (update.status.stage !== "input-required" || update.status.id !== this.answeredId) this.move(update.status);
      this.lastSaid ||= update.lastSaid;
    }
    return this.parts.splice(0);
  }

  /** The last of its text, and the answer or the question that it has come to. */
  close(): { parts: ReplyPart[]; text: string } {
    const said = (this.status?.text || this.lastSaid).trim();
    const made = [...this.outputs.values()].map((text) => text.trim()).filter(Boolean);
    const isSpoken = this.status?.stage === "input-required" || made.length === 0;
    if (isSpoken) this.show("text", this.latestOutput === null ? said : `\n\n${said}`);
    else this.show("reasoning", this.status?.text ?? "");
    for (const channel of ["reasoning", "text"] as const) {
      if (this.held[channel]) this.parts.push({ type: "text", channel, text: this.redactor.text(this.held[channel]) });
    }
    return { parts: this.parts.splice(0), text: this.redactor.text(isSpoken ? said : made.join("\n\n")) };
  }

  private move(status: Status): void {
    const isNew = status.id !== this.status?.id || status.text !== this.status.text;
    this.status = status;
    if (isNew && status.stage === "working") this.hear(status.text);
  }

  private hear(text: string): void {
    if (text === "") return;
    this.lastSaid = text;
    this.show("reasoning", `${text}\n`);
  }

  private write({ id, text }: Output, append: boolean): void {
    const before = this.outputs.get(id) ?? "";
    const extended = append || text.startsWith(before);
    const piece = !append && extended ? text.slice(before.length) : text;
    this.outputs.set(id, append ? before + text : text);
    if (piece === "") return;
    const followsOn = this.latestOutput === null || (this.latestOutput === id && extended);
    this.latestOutput = id;
    this.show("text", followsOn ? piece : `\n\n${piece}`);
  }

  private show(channel: Channel, text: string): void {
    this.chars += text.length;
    if (this.chars > LIMITS.replyChars) {
      throw new AgentError("garbled", `The reply is longer than ${LIMITS.replyChars} characters.`);
    }
    const { ready, held } = this.redactor.split(this.held[channel] + text);
    this.held[channel] = held;
    if (ready) this.parts.push({ type: "text", channel, text: ready });
  }
}
