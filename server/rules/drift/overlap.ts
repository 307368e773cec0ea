import { COMMON_WORDS } from "./common-words";
import { termsOf } from "./terms";

/** A lone letter, digit or Chinese character is often shared by chance. */
const SINGLE_CHARACTER_WEIGHT = 0.3;
const MOST_REPEATS_COUNTED = 9;

export type Topic = {
  weights: Map<string, number>;
  length: number;
  /** How many different terms it has, single characters left out. */
  terms: number;
  /** The same without numbers. */
  words: number;
};

export function topicOf(text: string): Topic {
  const weights = termsOf(text, COMMON_WORDS);
  let squares = 0;
  let terms = 0;
  let words = 0;
  for (const [term, count] of weights) {
    const weight = Math.sqrt(Math.min(count, MOST_REPEATS_COUNTED)) * (term.length > 1 ? 1 : SINGLE_CHARACTER_WEIGHT);
    weights.set(term, weight);
    squares += weight ** 2;
    if (term.length > 1) terms++;
    if (term.length > 1 && term.charAt(0) > "9") words++;
  }
  return { weights, length: Math.sqrt(squares), terms, words };
}

/** Tool results are full of small numbers, which any numbered list would match. */
export function withoutSmallNumbers(topic: Topic): Topic {
  return { ...topic, weights: new Map([...topic.weights].filter(([term]) => !/^\d\d?$/.test(term))) };
}

/** The cosine of two topics. */
export function overlap(a: Topic, b: Topic): number {
  let shared = 0;
  for (const [term, weight] of a.weights) shared += weight * (b.weights.get(term) ?? 0);
  return shared === 0 ? 0 : shared / (a.length * b.length);
}
