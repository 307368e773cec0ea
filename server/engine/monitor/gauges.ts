import type { ReplyPart } from "@/server/connectors/agents/types";
import type { Thresholds } from "@/server/contract/thresholds";
import { type Breach, idleTooLong, nearExhaustion, outOfTime, outOfTokens } from "@/server/rules/monitors";
import type { Meter } from "./meter";

export type GaugeStart = {
  thresholds: Thresholds;
  /** What the delegation had used before this turn. */
  workedMs: number;
  tokens: number;
  wrappingUp: boolean;
  /** What the run's budget lets this turn generate, if it has a budget. */
  allowance: { outputTokens: number; breach: Breach } | null;
};

/** Time, silence and tokens during one turn. The clocks run on timers, so an agent that sends nothing trips them too. */
export class Gauges {
  private readonly startedAt = performance.now();
  private endedAt: number | undefined;
  private lastHeardAt = this.startedAt;
  private longestSilenceMs = 0;
  /** Back-off during an outage, or a wait at the gate, which is neither work nor silence. */
  private excusedMs = 0;
  private isWriting = false;
  private timer: NodeJS.Timeout | undefined;
  private wrapUpTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly start: GaugeStart,
    private readonly meter: Meter,
    private readonly trip: (breach: Breach) => void,
  ) {
    this.checkClocks();
  }

  get workedMs(): number {
    return this.start.workedMs + Math.max(0, (this.endedAt ?? performance.now()) - this.startedAt - this.excusedMs);
  }

  get idleMs(): number {
    return Math.max(this.longestSilenceMs, (this.endedAt ?? performance.now()) - this.lastHeardAt);
  }

  get tokens(): number {
    return this.start.tokens + this.meter.outputTokens;
  }

  hear(part: ReplyPart): void {
    this.longestSilenceMs = this.idleMs;
    this.lastHeardAt = performance.now();
    if (part.type === "retry") {
      this.lastHeardAt += part.delayMs;
      this.excusedMs = this.lastHeardAt - this.startedAt;
    }
    this.isWriting = part.type === "text";
    const { thresholds, allowance } = this.start;
    if (this.tokens > thresholds.maxTokens) this.trip(outOfTokens(this.tokens, thresholds));
    else if (allowance && this.meter.outputTokens > allowance.outputTokens) this.trip(allowance.breach);
    else if (this.isWriting) this.considerWrapUp();
  }

  /** Takes time that has just passed off both clocks. */
  excuse(ms: number): void {
    this.excusedMs += ms;
    this.lastHeardAt = Math.max(this.lastHeardAt, Math.min(this.lastHeardAt + ms, performance.now()));
  }

  stop(): void {
    this.endedAt ??= performance.now();
    clearTimeout(this.timer);
    clearTimeout(this.wrapUpTimer);
  }

  /** Only prose is cut short, never a tool call, and only if the rest of it has not already arrived. */
  private considerWrapUp(): void {
    if (this.start.wrappingUp || this.wrapUpTimer) return;
    const near = nearExhaustion({ seconds: this.workedMs / 1000, tokens: this.tokens }, this.start.thresholds);
    if (near) this.wrapUpTimer = setTimeout(() => this.isWriting && this.trip(near));
  }

  private checkClocks(): void {
    const { thresholds } = this.start;
    const silenceMs = performance.now() - this.lastHeardAt;
    const timeLeft = thresholds.maxSeconds * 1000 - this.workedMs;
    const silenceLeft = thresholds.maxIdleSeconds * 1000 - silenceMs;
    if (timeLeft <= 0) this.trip(outOfTime(this.workedMs / 1000, thresholds));
    else if (silenceLeft <= 0) this.trip(idleTooLong(silenceMs / 1000, thresholds));
    else this.timer = setTimeout(() => this.checkClocks(), Math.ceil(Math.min(timeLeft, silenceLeft)));
  }
}
