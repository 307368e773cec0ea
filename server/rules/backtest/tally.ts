import type { BacktestExample, Finding } from "@/server/contract/backtest";
import { excerpt } from "@/server/contract/values";
import type { Recorded } from "./records";

const EXAMPLES = 5;
const SUMMARY_CHARS = 200;

export type Difference = Pick<Finding, "subject" | "effect" | "direction"> &
  Pick<BacktestExample, "summary" | "reason">;

/** Counts what a draft would have changed, by kind of change. */
export class Tally {
  private readonly kinds = new Map<string, { finding: Finding; runIds: Set<string> }>();

  get findings(): Finding[] {
    const findings = [...this.kinds.values()].map(({ finding }) => finding);
    return findings.sort((a, b) => b.count - a.count);
  }

  count(record: Recorded, { summary, reason, ...kind }: Difference): void {
    const key = `${kind.subject} ${kind.effect} ${kind.direction}`;
    const entry = this.kinds.get(key) ?? {
      finding: { ...kind, count: 0, runs: 0, runsSucceeded: 0, examples: [] },
      runIds: new Set<string>(),
    };
    this.kinds.set(key, entry);
    const { finding, runIds } = entry;
    const { runId, runStatus, delegationId, agent, scripted } = record;
    finding.count++;
    if (runIds.has(runId)) return;
    finding.runs = runIds.add(runId).size;
    if (runStatus === "succeeded") finding.runsSucceeded++;
    const example = {
      runId,
      runStatus,
      delegationId,
      agent,
      scripted,
      reason,
      summary: excerpt(summary, SUMMARY_CHARS),
    };
    finding.examples = [example, ...finding.examples.slice(0, EXAMPLES - 1)];
  }
}
