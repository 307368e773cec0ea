import { hasBasis } from "./drift/basis";
import { overlap, topicOf, withoutSmallNumbers } from "./drift/overlap";
import { sampleOf, sampleOfAll } from "./drift/sample";

export type DriftInput = {
  task: string;
  output: string;
  /** What the agent has been given since the task, oldest first: tool results and steering messages. */
  context?: string[];
};

export const DRIFT_CHECK_EVERY_CHARS = 400;

/** Only the end of an output is read, so that a good beginning does not cover for what follows. */
const OUTPUT_CHARS = 2000;
const TASK_CHARS = 4000;
const CONTEXT_CHARS = 4000;
/** Within the 512 tokens of small embedding models, except in Chinese and Japanese. */
const EMBEDDED_CHARS = 1000;

/** Calibration: the similarities that score 0.5. docs/evaluation.md has the method. */
const OVERLAP_AT_LIMIT = 0.09;
const CONTEXT_OVERLAP_AT_LIMIT = 0.075;
const CLOSENESS_AT_LIMIT = 0.3;
const EMBEDDING_SHARE = 0.75;

/** They show how close a model puts texts that have nothing to do with each other. */
const UNRELATED_TEXTS = [
  "Lichen spreads slowly over the north face of old gravestones, a few millimetres in a year.",
  "How often should the felt hammers of an upright piano be replaced?",
  "The visiting side lost two wickets before lunch, and rain ended play for the afternoon.",
  "Thread the bobbin, lower the presser foot and sew the hem with a narrow zigzag stitch.",
];

/** The overlap of words as a multiple of that at the limit, or null when there is no basis for judging. */
function wordSupport(input: DriftInput): number | null {
  const task = sampleOf(input.task, TASK_CHARS);
  const output = input.output.slice(-OUTPUT_CHARS);
  const asked = topicOf(task);
  const said = topicOf(output);
  const given = withoutSmallNumbers(topicOf(sampleOfAll(input.context ?? [], CONTEXT_CHARS)));
  if (!hasBasis({ text: task, topic: asked }, given, { text: output, topic: said })) return null;
  return Math.max(overlap(said, asked) / OVERLAP_AT_LIMIT, overlap(said, given) / CONTEXT_OVERLAP_AT_LIMIT);
}

function driftFrom(support: number): number {
  return 0.5 ** Math.max(0, support);
}

/** From 0 to 1, calibrated for a limit of 0.5. Null when there is too little to judge by. */
export function builtInDrift(input: DriftInput): number | null {
  const support = wordSupport(input);
  return support === null ? null : driftFrom(support);
}

/** Null when there is too little to judge by. */
export function textsToEmbed(input: DriftInput): string[] | null {
  if (wordSupport(input) === null) return null;
  const output = sampleOf(input.output.slice(-OUTPUT_CHARS), EMBEDDED_CHARS);
  const context = sampleOfAll(input.context ?? [], EMBEDDED_CHARS);
  const sources = [sampleOf(input.task, EMBEDDED_CHARS), context].filter((text) => text.trim() !== "");
  return [output, ...UNRELATED_TEXTS, ...sources].map((text) => text.toWellFormed());
}

function dot(a: number[], b: number[]): number {
  return a.reduce((sum, value, at) => sum + value * (b[at] ?? 0), 0);
}

function cosine(a: number[], b: number[]): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

/**
 * `vectors` are those of `textsToEmbed(input)`. One model gives unrelated texts a cosine of 0 and another 0.7, so
 * closeness is the part of the way from that floor to 1.
 */
export function embeddedDrift(input: DriftInput, [output = [], ...others]: number[][]): number {
  const unrelated = others.slice(0, UNRELATED_TEXTS.length);
  const closenesses = others.slice(UNRELATED_TEXTS.length).map((source) => {
    const cosines = unrelated.flatMap((vector) => [cosine(vector, source), cosine(vector, output)]);
    const floor = cosines.reduce((sum, value) => sum + value, 0) / cosines.length;
    return (cosine(source, output) - floor) / Math.max(1 - floor, 1e-6);
  });
  const meaningSupport = Math.max(0, ...closenesses) / CLOSENESS_AT_LIMIT;
  return driftFrom(EMBEDDING_SHARE * meaningSupport + (1 - EMBEDDING_SHARE) * (wordSupport(input) ?? 1));
}

/**
 * Whether the successive scores of one unfinished reply trip the monitor. It takes two in a row above the limit, and
 * three once the reply has been on topic, because a long answer has many chances of a stray passage.
 */
export function streamIsDrifting(scores: number[], limit: number): boolean {
  const lastOnTopic = scores.findLastIndex((score) => score <= limit);
  return scores.length - 1 - lastOnTopic >= (lastOnTopic === -1 ? 2 : 3);
}
