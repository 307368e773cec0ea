import { termsOf } from "./drift/terms";

export type DriftInput = {
  task: string;
  output: string;
  /** What the agent has been given since the task, oldest first: tool results and steering messages. */
  context?: string[];
};

export const DRIFT_CHECK_EVERY_CHARS = 400;

export function builtInDrift({ task, output, context = [] }: DriftInput): number | null {
  const asked = termsOf(task.slice(0, 4000));
  const said = termsOf(output.slice(-4000));
  if (asked.size < 3 || said.size < 8) return null;
  const given = termsOf(context.join("\n").slice(-8000));
  const shared = [...said.keys()].filter((term) => asked.has(term) || given.has(term)).length;
  return 0.5 ** (shared / Math.sqrt(asked.size * said.size) / 0.07);
}

export function textsToEmbed(input: DriftInput): string[] | null {
  return builtInDrift(input) === null ? null : [input.task.slice(0, 1000), input.output.slice(-1000)];
}

export function embeddedDrift(input: DriftInput, [task = [], output = []]: number[][]): number {
  const dot = task.reduce((sum, value, at) => sum + value * (output[at] ?? 0), 0);
  const cosine = Math.max(0, dot / Math.hypot(...task) / Math.hypot(...output));
  return (0.5 ** (cosine / 0.25) + (builtInDrift(input) ?? 0.5)) / 2;
}

/** Whether the successive scores of one unfinished reply trip the monitor. */
export function streamIsDrifting(scores: number[], limit: number): boolean {
  return scores.length >= 2 && scores.slice(-2).every((score) => score > limit);
}
