import { VOCABULARY } from "../ui/status-vocabulary";

const { succeeded, working, failed, cancelled, queued } = VOCABULARY.delegation;

/** By the letter that a run's progress gives each step. */
export const CELL_STATES = [
  { letter: "s", word: succeeded.word, colour: "text-good/50" },
  { letter: "a", word: working.word, colour: "text-info" },
  { letter: "f", word: failed.word, colour: "text-bad" },
  { letter: "c", word: cancelled.word, colour: "text-line-strong" },
  { letter: "p", word: queued.word, colour: "text-hover" },
] as const;

export function positionsOf(statuses: string, letter: string): number[] {
  const positions: number[] = [];
  for (let at = statuses.indexOf(letter); at >= 0; at = statuses.indexOf(letter, at + 1)) positions.push(at);
  return positions;
}
