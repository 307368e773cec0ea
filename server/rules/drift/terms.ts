import { COMMON_CHARACTERS } from "./common-words";

const STEM_LETTERS = 5;

/** Chinese characters, katakana, a number, or a word in any other script. Hiragana is mostly grammar. */
const TOKEN = /[\u3400-\u9fff]+|[\u30a1-\u30fa\u30fc]{2,}|\d+|(?:[a-z]|(?![\u3000-\u9fff])[\p{L}\p{M}])+/gu;
const ENDING = /(?:ing|ed|es|(?<!s)s|e|[аеиоуыяюйь]{1,2})$/;

/** How often each term occurs. */
export type Terms = Map<string, number>;

function stemOf(word: string): string {
  const hasEndingInStem = word.length > 3 && word.length < STEM_LETTERS + 3;
  const root = hasEndingInStem ? word.replace(ENDING, "") : word;
  return (root.length < 3 ? word : root).slice(0, STEM_LETTERS);
}

function isChinese(token: string): boolean {
  const code = token.charCodeAt(0);
  return code >= 0x3400 && code <= 0x9fff;
}

/** Words cut to a stem, and numbers. Chinese has no spaces, so it is read by the character and by the pair. */
export function termsOf(text: string, ignored: ReadonlySet<string>): Terms {
  const terms: Terms = new Map();
  const add = (term: string): void => void terms.set(term, (terms.get(term) ?? 0) + 1);
  const plain = text
    .normalize("NFKC")
    .replace(/([a-z]{2})([A-Z][a-z])/g, "$1 $2")
    .toLowerCase();
  for (const token of plain.match(TOKEN) ?? []) {
    if (!isChinese(token)) {
      if (!ignored.has(token)) add(stemOf(token));
      continue;
    }
    let previous = "";
    for (const character of token) {
      const common = COMMON_CHARACTERS.has(character);
      if (!common) add(character);
      if (!common && previous && !ignored.has(previous + character)) add(previous + character);
      previous = common ? "" : character;
    }
  }
  return terms;
}
