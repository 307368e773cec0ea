import { LATIN_GRAMMARS } from "./common-words";

const SCRIPTS = [
  "Latin",
  "Cyrillic",
  "Greek",
  "Arabic",
  "Hebrew",
  "Devanagari",
  "Thai",
  "Hangul",
  "Han",
  "Hiragana",
].map((script) => new RegExp(`\\p{Script=${script}}`, "gu"));

/** A third or more of running prose is grammar. A list or a table has less, and then tells nothing. */
const PROSE_SHARE = 0.2;
/** Languages have a few short words in common by chance. */
const STRAY_SHARE = 0.08;
const MAIN_SCRIPT_SHARE = 0.3;
const STRAY_SCRIPT_SHARE = 0.02;

function withoutCode(text: string): string {
  return text
    .split("```")
    .filter((_, part) => part % 2 === 0)
    .join(" ");
}

function scriptShares(text: string): number[] {
  const counts = SCRIPTS.map((script) => text.match(script)?.length ?? 0);
  const letters = counts.reduce((sum, count) => sum + count, 0);
  return counts.map((count) => count / (letters || 1));
}

function grammarShares(text: string): number[] {
  const words =
    withoutCode(text)
      .toLowerCase()
      .match(/\p{L}+/gu) ?? [];
  return LATIN_GRAMMARS.map((grammar) => words.filter((word) => grammar.has(word)).length / (words.length || 1));
}

function mainOf(shares: number[], least: number): number {
  const most = Math.max(...shares);
  return most >= least ? shares.indexOf(most) : -1;
}

/** `unknown` is for texts that are not prose, or are both in languages whose grammar is not listed. */
export function compareLanguages(task: string, answer: string): "same" | "different" | "unknown" {
  const [asked, said] = [scriptShares(task), scriptShares(answer)];
  // Names and code are in Latin letters whatever the language, so any other script says more.
  const lacksOne = (own: number[], other: number[]): boolean =>
    own.some((share, script) => script > 0 && share >= MAIN_SCRIPT_SHARE && (other[script] ?? 0) < STRAY_SCRIPT_SHARE);
  if (lacksOne(asked, said) || lacksOne(said, asked)) return "different";
  if (mainOf(asked, MAIN_SCRIPT_SHARE) > 0) return "same";

  const [askedGrammar, saidGrammar] = [grammarShares(task), grammarShares(answer)];
  const [from, to] = [mainOf(askedGrammar, PROSE_SHARE), mainOf(saidGrammar, PROSE_SHARE)];
  if (from >= 0 && to >= 0) return from === to ? "same" : "different";
  return to >= 0 && (askedGrammar[to] ?? 0) >= STRAY_SHARE ? "same" : "unknown";
}
