import type { Agent } from "@/server/contract/agent";
import type { Usage } from "@/server/contract/outcomes";
import type { Thresholds } from "@/server/contract/thresholds";
import { log } from "@/server/log";
import { qualityQuestion, readQuality } from "@/server/rules/assessment";
import { DRIFT_CHECK_EVERY_CHARS, streamIsDrifting } from "@/server/rules/drift";
import { type Breach, offTopic, poorQuality } from "@/server/rules/monitors";
import { addUsage, estimateTokens, NO_USAGE } from "@/server/rules/usage";
import { consult } from "./consult";
import { scoreDrift } from "./score-drift";

export type ScorerStart = {
  thresholds: Thresholds;
  judge: Agent | undefined;
  task: string;
  steering: string[];
  toolResults: string[];
  /** How many tokens the run's budget has left for this turn and its judging. */
  spareTokens: number;
};

type Score = "drift" | "quality";

/** Drift and quality during one turn. Scoring runs beside the stream and never holds it up. */
export class Scorer {
  drift: number | null = null;
  quality: number | null = null;
  usage: Usage = NO_USAGE;
  readonly remarks: Partial<Record<Score, string>> = {};
  private readonly driftScores: number[] = [];
  private readonly scoredAt: Record<Score, number> = { drift: 0, quality: 0 };
  private readonly underWay = new Map<Score, Promise<void>>();
  private readonly streaming = new AbortController();

  constructor(
    private readonly start: ScorerStart,
    private readonly trip: (breach: Breach) => void,
  ) {}

  /** Called with the whole text so far, each time it grows. */
  follow(text: string): void {
    const { signal } = this.streaming;
    if (text.length - this.scoredAt.drift >= DRIFT_CHECK_EVERY_CHARS) {
      this.inBackground("drift", text, () => this.measureDrift(text, false, signal));
    }
    if (estimateTokens(text.length - this.scoredAt.quality) >= this.start.thresholds.judgeEveryTokens) {
      this.inBackground("quality", text, () => this.measureQuality(text, false, signal));
    }
  }

  async stop(): Promise<void> {
    if (this.underWay.size === 0) return;
    this.streaming.abort();
    await Promise.all(this.underWay.values());
  }

  /** Scores a final answer. An answer that is off topic is not worth a judge's tokens. */
  async conclude(answer: string, signal: AbortSignal): Promise<void> {
    this.quality = null;
    await this.measureDrift(answer, true, signal);
    if ((this.drift ?? 0) <= this.start.thresholds.driftMax) await this.measureQuality(answer, true, signal);
  }

  private inBackground(score: Score, text: string, measure: () => Promise<void>): void {
    if (this.underWay.has(score)) return;
    this.scoredAt[score] = text.length;
    const measuring = measure().catch((err) => log.error({ err, score }, "could not score a reply"));
    this.underWay.set(
      score,
      measuring.finally(() => this.underWay.delete(score)),
    );
  }

  private async measureDrift(output: string, finished: boolean, signal: AbortSignal): Promise<void> {
    const { thresholds, task, toolResults, steering } = this.start;
    const input = { task, output, context: [...toolResults, ...steering] };
    const { drift, fault } = await scoreDrift(input, thresholds.embeddings, signal);
    if (signal.aborted) return;
    this.drift = drift;
    this.remarks.drift = fault
      ? `Drift comes from the built-in score, because the embeddings failed: ${fault}`
      : undefined;
    if (drift === null) return;
    this.driftScores.push(drift);
    const drifting = finished ? drift > thresholds.driftMax : streamIsDrifting(this.driftScores, thresholds.driftMax);
    if (drifting) this.trip(offTopic(drift, thresholds));
  }

  private async measureQuality(answer: string, finished: boolean, signal: AbortSignal): Promise<void> {
    const { thresholds, judge, task, toolResults, steering } = this.start;
    if (!judge) return;
    const question = qualityQuestion([task, ...steering].join("\n\n"), answer, toolResults, finished);
    const needed = estimateTokens(answer.length + question.instructions.length + question.text.length);
    if (this.usage.inputTokens + this.usage.outputTokens + needed > this.start.spareTokens) {
      this.remarks.quality = "Unscored: the run's budget has no room for the judge.";
      return;
    }
    const { text, fault, usage } = await consult(judge, question, thresholds.maxIdleSeconds, signal);
    this.usage = addUsage(this.usage, usage);
    if (signal.aborted) return;
    const verdict = fault ? null : readQuality(text);
    this.quality = verdict?.score ?? null;
    this.remarks.quality = verdict
      ? verdict.reason
      : `Unscored: the judge failed. ${fault ?? "It gave no score from 0 to 1."}`;
    if (verdict && verdict.score < thresholds.qualityMin)
      this.trip(poorQuality(verdict.score, verdict.reason, thresholds));
  }
}
