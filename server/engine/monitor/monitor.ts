import { AgentError, type Prompt, type ReplyPart } from "@/server/connectors/agents/types";
import type { Price } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import type { Readings } from "@/server/contract/supervision";
import { type Breach, incompleteness, rounded } from "@/server/rules/monitors";
import { changeRun } from "@/server/store/run-change";
import { type GaugeStart, Gauges } from "./gauges";
import { Meter } from "./meter";
import { Scorer, type ScorerStart } from "./scorer";
import { TextLog, type TurnAddress } from "./text-log";

export type MonitorStart = TurnAddress &
  GaugeStart &
  ScorerStart & {
    prompt: Prompt;
    price: Price | undefined;
    /** How often the delegation's most repeated call has been made. */
    repeats: number;
  };

type ReplyEnd = Extract<ReplyPart, { type: "end" }>;

/** Watches one reply, from any source, against the thresholds. It only reports: what to do is for its caller to decide. */
export class Monitor {
  readonly log: TextLog;
  readonly gauges: Gauges;
  readonly scorer: Scorer;
  end: ReplyEnd | null = null;
  error: AgentError | null = null;
  breach: Breach | null = null;
  private readonly meter: Meter;
  private readonly alarm = new AbortController();

  constructor(readonly start: MonitorStart) {
    const trip = (breach: Breach): void => {
      this.breach ??= breach;
      this.alarm.abort();
    };
    this.meter = new Meter(start.prompt, start.price);
    this.gauges = new Gauges(start, this.meter, trip);
    this.scorer = new Scorer(start, trip);
    this.log = new TextLog(start, () => this.readings);
  }

  /** Aborts at the first breach, so that the source can close its connection at once. */
  get tripped(): AbortSignal {
    return this.alarm.signal;
  }

  get usage(): Usage {
    return this.meter.usage(this.end ? "complete" : this.error ? "failed" : "stopped");
  }

  get text(): string {
    return this.end?.text ?? this.log.text.text;
  }

  get readings(): Readings {
    const { gauges, scorer } = this;
    return {
      seconds: rounded(gauges.workedMs / 1000),
      idleSeconds: rounded(gauges.idleMs / 1000),
      tokens: gauges.tokens,
      repeats: this.start.repeats,
      drift: scorer.drift === null ? null : rounded(scorer.drift),
      quality: scorer.quality,
      remarks: Object.values(scorer.remarks).filter(Boolean),
    };
  }

  /** Follows the reply until it ends, fails or is stopped. `chargeable` leaves out of a part what was paid for before. */
  async watch(
    parts: AsyncIterable<ReplyPart>,
    interrupted: AbortSignal,
    chargeable = (part: ReplyPart): ReplyPart => part,
  ): Promise<void> {
    try {
      for await (const part of parts) {
        this.meter.count(chargeable(part));
        this.take(part);
        if (part.type === "retry") await this.logRetry(part);
      }
    } catch (error) {
      if (error instanceof AgentError) this.error = error;
      else if (!interrupted.aborted && !this.tripped.aborted) throw error;
    } finally {
      this.gauges.stop();
      await this.scorer.stop();
      await this.log.close();
    }
  }

  /** Checks the reply as a final answer. An agent that `hasActed` may have nothing to add in words. */
  async checkAnswer(hasActed: boolean, stop: AbortSignal): Promise<void> {
    if (!this.end) return;
    this.breach ??= incompleteness(this.text, this.end.finishReason, hasActed);
    if (!this.breach) await this.scorer.conclude(this.text, stop);
  }

  private take(part: ReplyPart): void {
    this.gauges.hear(part);
    if (part.type === "end") this.end = part;
    if (part.type !== "text") return;
    this.log.append(part.channel, part.text);
    if (part.channel === "text") this.scorer.follow(this.log.text.text);
  }

  private logRetry({ cause, delayMs }: Extract<ReplyPart, { type: "retry" }>): Promise<void> {
    const { runId, delegationId, turn } = this.start;
    return changeRun(runId, async (change) => change.emit("turn.retried", { turn, cause, delayMs }, delegationId));
  }
}
