import { isHeldOut, type Pair } from "./data";
import { type Figure, share } from "./figures";
import { isAboveLimit, isInterrupted, type Scorer } from "./scorers";

type Scored = { heldOut: boolean; lang: string; sameCategory: boolean; score: number | null };

/** Each task with its own answer, and with every other answer of the same model in the same language. */
export async function measurePairs(pairs: Pair[], scorer: Scorer, leastCaught: number): Promise<Figure[]> {
  const own: (Scored & { interrupted: boolean })[] = [];
  const swapped: Scored[] = [];
  for (const { task, lang, model, qid, category } of pairs) {
    for (const other of pairs.filter((pair) => pair.lang === lang && pair.model === model)) {
      const input = { task, output: other.answer };
      const sameCategory = other.category === category;
      const scored = { heldOut: isHeldOut(qid), lang, sameCategory, score: await scorer(input) };
      if (other.qid === qid) own.push({ ...scored, interrupted: await isInterrupted(input, scorer) });
      else swapped.push(scored);
    }
  }

  const flagged = ({ score }: Scored): boolean => isAboveLimit(score);
  const languages = [...new Set(pairs.map(({ lang }) => lang))].sort();
  const byLanguage = languages.flatMap((lang) => {
    const inLanguage = (scored: Scored): boolean => scored.lang === lang;
    return [
      share(`${lang}: caught`, swapped.filter(inLanguage), flagged),
      share(`${lang}: false alarms`, own.filter(inLanguage), flagged),
    ];
  });
  const alike = swapped.filter(({ sameCategory }) => sameCategory);
  return [
    share("swapped answers caught", swapped, flagged, { atLeast: leastCaught }),
    share("swapped answers not judged (counted as misses)", swapped, ({ score }) => score === null),
    share("caught when swapped within a category", alike, flagged),
    share("false alarms on whole answers", own, flagged, { atMost: 5 }),
    share("false alarms with the checks while streaming", own, ({ interrupted }) => interrupted, { atMost: 5 }),
    ...(languages.length > 1 ? byLanguage : []),
  ];
}
