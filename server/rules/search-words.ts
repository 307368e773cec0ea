import { LIMITS } from "@/server/contract/limits";

// Postgres's own parser depends on the database's locale, and keeps an address or a path as one word.

const WORD_CHARS = 64;
const ACCENTS = /[\u0300-\u036f]/g;
/** These are written without spaces, so each character counts as a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
const WORD = new RegExp(`[\\p{L}\\p{N}\\p{M}]{1,${WORD_CHARS}}`, "gu");

/** The distinct words at the start of a text, without case or accents. They hold only letters, digits and marks. */
export function searchWords(text: string): string[] {
  const plain = text.slice(0, LIMITS.searchedChars).normalize("NFKD").slice(0, LIMITS.searchedChars);
  return [...new Set(plain.replace(ACCENTS, "").toLowerCase().replace(UNSPACED, " $& ").match(WORD))];
}
