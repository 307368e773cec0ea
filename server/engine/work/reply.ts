import { streamReply } from "@/server/connectors/agents/stream-reply";
import { AgentError, type Prompt, type ReplyPart } from "@/server/connectors/agents/types";
import { secretNames } from "@/server/connectors/secret-values";
import type { Agent } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import type { Readings } from "@/server/contract/supervision";
import { type Breach, incompleteness, rounded } from "@/server/rules/monitors";
import { changeRun } from "@/server/store/run-change";
import { readSecrets } from "@/server/store/secrets";
import { excuseWaits } from "../remote/excuse-waits";
import { type GaugeStart, Gauges } from "../supervise/gauges";
import { Scorer, type ScorerStart } from "../supervise/scorer";
import { Meter } from "./meter";
import type { Interrupts } from "./move";
import type { RemoteTurn } from "./remote-turn";
import { TextLog, type TurnAddress } from "./text-log";

export type ReplyRequest = TurnAddress &
  GaugeStart &
  ScorerStart & {
    agent: Agent;
    prompt: Prompt;
    /** Set for an A2A agent. */
    remote: RemoteTurn | null;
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

  get text(): string {
    return this.end?.text ?? this.log.text.text;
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
    const { remote, toolResults, delegationId } = this.request;
    const done = new AbortController();
    if (remote) void excuseWaits(delegationId, this.gauges, interrupts.reply, done.signal);
    try {
      await this.stream(interrupts);
    } finally {
      if (remote) done.abort();
      this.gauges.stop();
      await this.scorer.stop();
      await this.log.close();
    }
    if (this.end?.calls.length !== 0 || remote?.outcome?.questionId) return;
    this.breach ??= incompleteness(this.text, this.end.finishReason, remote !== null || toolResults.length > 0);
    if (!this.breach) await this.scorer.conclude(this.text, interrupts.all);
  }

  private async stream(interrupts: Interrupts): Promise<void> {
    const { agent, prompt, remote } = this.request;
    const signal = AbortSignal.any([interrupts.reply, this.tripped.signal]);
    try {
      const secrets = await readSecrets(secretNames(agent.connector));
      const parts =
        remote?.parts(secrets, interrupts, this.tripped.signal) ??
        streamReply(agent.connector, prompt, secrets, signal);
      for await (const part of parts) {
        const storing = this.take(part);
        if (storing) await storing;
        if (!remote) signal.throwIfAborted();
      }
    } catch (error) {
      if (error instanceof AgentError) this.error = error;
      else if (!signal.aborted) throw error;
    }
  }

  private take(part: ReplyPart): Promise<void> | undefined {
    this.meter.count(this.request.remote?.uncounted(part) ?? part);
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
