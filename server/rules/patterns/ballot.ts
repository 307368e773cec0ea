const LONGEST_OPEN_ANSWER = 80;
const LONGEST_LINE = 400;
const MOST_LINES = 200;
const LABEL = /^(?:my |final )?(?:vote|answer|ballot|choice)(?: is)?\s*:\s*/;
const WRAPPING = /^[\s*_`"'“”‘’«»>[(#]+|[\s*_`"'“”‘’«»\]).!。,;]+$/g;

/** Drops case, emphasis, quotes and a full stop, but nothing that could tell two answers apart, as in C++ or -1. */
export function normalised(text: string): string {
  const plain = text.normalize("NFKC").toLowerCase().replaceAll("**", "").replace(/\s+/g, " ");
  return plain.replace(WRAPPING, "").replace(LABEL, "").replace(WRAPPING, "");
}

function mentions(text: string, option: string): boolean {
  const words = (source: string): string => ` ${source.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  return words(text.toLowerCase()).includes(words(option));
}

/**
 * The option that a ballot names, or null for an abstention. It alone must have a line to itself, the first or the last, or be
 * the whole first sentence of a reply that mentions no other. Anything less clear would be a guess.
 */
export function readBallot(reply: string, options: string[] | undefined): string | null {
  const lines = reply.split("\n").filter((line) => line.trim() !== "");
  const [first = "", last = ""] = [lines[0], lines.at(-1)].map((line) => line?.slice(0, LONGEST_LINE));
  if (!options) {
    const answer = normalised(first);
    return answer.length <= LONGEST_OPEN_ANSWER && /[\p{L}\p{N}]/u.test(answer) && answer !== "abstain" ? answer : null;
  }
  const bySpelling = new Map(options.map((option) => [normalised(option), option]));
  const named = (text: string): string | undefined => bySpelling.get(normalised(text));
  const stated = named(first) ?? named(last);
  const others = [...lines.slice(0, MOST_LINES), last].map((line) => named(line.slice(0, LONGEST_LINE)) ?? stated);
  if (stated) return others.every((option) => option === stated) ? stated : null;

  const opening = named(first.split(/(?<=[.!]\**)\s/)[0] ?? "");
  return opening && options.every((option) => option === opening || !mentions(reply, normalised(option)))
    ? opening
    : null;
}
