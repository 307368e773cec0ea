import type { Topic } from "./overlap";

const LEAST_OUTPUT_WORDS = 4;
/** In the middle of a piece of work, a short remark is usually about the work and not its topic. */
const LEAST_REMARK_WORDS = 6;
const LEAST_SOURCE_TERMS = 2;
/** The fewer terms on one side, the more the other needs before sharing none of them means anything. */
const LEAST_TERM_PAIRS = 32;
const BRIEF_TASK_TERMS = 4;
/** Less than this is an acknowledgement such as {"ok":true}, not material. */
const LEAST_CONTEXT_TERMS = 8;

const LANGUAGE =
  "english|german|french|spanish|italian|portuguese|dutch|polish|russian|chinese|japanese|korean|arabic|hindi";
const ASKS_FOR_TRANSLATION = new RegExp(
  `translat|übersetz|\\btradu[citz]|перевед|перевест|翻译|翻訳|訳して|\\b(?:in|into) (?:${LANGUAGE})(?: *[.,:?!]| please|$)`,
  "i",
);
const ASKS_FOR_INVENTION =
  /\b(?:poem|poetry|haiku|limerick|song|story|joke|gedicht|geschichte|witz|poème|histoire|blague)\b|стих|рассказ|анекдот|诗|故事|笑话|詩|物語|俳句/i;

function isMostlyCode(text: string): boolean {
  return (text.match(/[{}()[\];=<>_]/g)?.length ?? 0) > text.length / 20;
}

type Reading = { text: string; topic: Topic };

/** Whether a good answer could be expected to echo what the agent was given. */
export function hasBasis(task: Reading, context: Topic, output: Reading): boolean {
  const given = task.topic.terms + (context.terms >= LEAST_CONTEXT_TERMS ? context.terms : 0);
  const { words } = output.topic;
  if (words < (context.terms > 0 ? LEAST_REMARK_WORDS : LEAST_OUTPUT_WORDS)) return false;
  if (given < LEAST_SOURCE_TERMS || given * words < LEAST_TERM_PAIRS) return false;
  if (ASKS_FOR_TRANSLATION.test(task.text)) return false;
  return given > BRIEF_TASK_TERMS || !(ASKS_FOR_INVENTION.test(task.text) || isMostlyCode(output.text));
}
