import { COMMON_CHARACTERS, COMMON_WORDS } from "./common-words";

const STEM_LETTERS = 5;

/** Chinese characters, katakana, a word in any other script, or a number. Hiragana is mostly grammar. */
const TOKEN = /([\u3400-\u9fff]+)|([\u30a1-\u30fa\u30fc]{2,})|((?:(?![\u3000-\u9fff])[\p{L}\p{M}])+)|\d+/gu;

export function stemOf(word: string): string {
  return (word.length > 3 ? word.replace(/(?:ing|ed|es|s|e|[аеиоуыяюйь]{1,2})$/, "") : word).slice(0, STEM_LETTERS);
}

/** The words that carry a topic, cut to a stem, with how often each occurs. Unspaced Chinese is read in pairs. */
export function termsOf(text: string): Map<string, number> {
  const terms = new Map<string, number>();
  const add = (term: string): void => void terms.set(term, (terms.get(term) ?? 0) + 1);
  for (const [token, han, katakana, word] of text.normalize("NFKC").toLowerCase().matchAll(TOKEN)) {
    if (han) {
      for (let at = 0; at < han.length - 1; at++) {
        const pair = han.slice(at, at + 2);
        if (!COMMON_WORDS.has(pair) && ![...pair].some((character) => COMMON_CHARACTERS.has(character))) add(pair);
      }
    } else if (word) {
      if (word.length > 2 && !COMMON_WORDS.has(word)) add(stemOf(word));
    } else if (katakana || token.length > 1) add(token);
  }
  return terms;
}
