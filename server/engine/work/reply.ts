import { streamReply } from "@/server/connectors/agents/stream-reply";
import { AgentError, type Prompt, type ReplyPart } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { Agent } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import type { Readings } from "@/server/contract/supervision";
import { type Breach, incompleteness, rounded } from "@/server/rules/monitors";
import { changeRun } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import { type GaugeStart, Gauges } from "../supervise/gauges";
import { Scorer, type ScorerStart } from "../supervise/scorer";
import { Meter } from "./meter";
import type { Interrupts } from "./move";
import { TextLog, type TurnAddress } from "./text-log";

export type ReplyRequest = TurnAddress &
  GaugeStart &
  ScorerStart & {
    agent: Agent;
    prompt: Prompt;
    repeats: number;
    /** How many of the notes this prompt is the first to carry. */
    newNotes: number;
  };

export type ReplyEnd = Extract<ReplyPart, { type: "end" }>;

/** One reply, streamed under the monitors. A breach closes the connection at once; the rest is decided afterwards. */
export class Reply {
  readonly log: TextLog;
  readonly gauges: Gauges;
  readonly scorer: Scorer;
  end: ReplyEnd | null = null;
  error: AgentError | null = null;
  breach: Breach | null = null;
  private readonly meter: Meter;
  private readonly tripped = new AbortController();

  constructor(readonly request: ReplyRequest) {
    const trip = (breach: Breach): void => {
      this.breach ??= breach;
      this.tripped.abort();
    };
    this.meter = new Meter(request.prompt, request.agent.price);
    this.gauges = new Gauges(request, this.meter, trip);
    this.scorer = new Scorer(request, trip);
    this.log = new TextLog(request, () => this.readings);
  }

  get usage(): Usage {
    return this.meter.usage(this.end ? "complete" : this.error ? "failed" : "stopped");
  }

  get readings(): Readings {
    const { gauges, scorer } = this;
    return {
      seconds: rounded(gauges.workedMs / 1000),
      idleSeconds: rounded(gauges.idleMs / 1000),
      tokens: gauges.tokens,
      repeats: this.request.repeats,
      drift: scorer.drift === null ? null : rounded(scorer.drift),
      quality: scorer.quality,
      remarks: Object.values(scorer.remarks).filter(Boolean),
    };
  }

  async receive(interrupts: Interrupts): Promise<void> {
    try {
      await this.stream(AbortSignal.any([interrupts.reply, this.tripped.signal]));
    } finally {
      this.gauges.stop();
      await this.scorer.stop();
      await this.log.close();
    }
    if (this.end?.calls.length !== 0) return;
    const answer = this.log.text.text;
    this.breach ??= incompleteness(answer, this.end.finishReason, this.request.toolResults.length > 0);
    if (!this.breach) await this.scorer.conclude(answer, interrupts.all);
  }

  private async stream(signal: AbortSignal): Promise<void> {
    const { agent, prompt } = this.request;
    try {
      const secrets = await readSecrets(secretNames(agent.connector));
      for await (const part of streamReply(agent.connector, prompt, secrets, signal)) {
        await this.take(part);
        signal.throwIfAborted();
      }
    } catch (error) {
      if (error instanceof AgentError) this.error = error;
      else if (!signal.aborted) throw error;
    }
  }

  private take(part: ReplyPart): Promise<void> | undefined {
    this.meter.count(part);
    this.gauges.hear(part);
    if (part.type === "end") this.end = part;
    if (part.type === "text") {
      this.log.append(part.channel, part.text);
      if (part.channel === "text") this.scorer.follow(this.log.text.text);
    }
    if (part.type !== "retry") return;
    const { runId, delegationId, turn } = this.request;
    const retry = { turn, cause: part.cause, delayMs: part.delayMs };
    return changeRun(runId, async (change) => change.emit("turn.retried", retry, delegationId));
  }
}
