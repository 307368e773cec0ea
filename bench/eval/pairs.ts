import { DEFAULT_THRESHOLDS } from "@/server/contract/thresholds";
import { type DriftSources, sourcesIn } from "@/server/rules/drift";
import { isHeldOut, type Pair } from "./data";
import { type Case, type Figure, share } from "./figures";
import { firstBreach } from "./replay";

export type Scorer = (sources: DriftSources, output: string) => Promise<number | null>;

type Scored = Case & { lang: string; sameCategory: boolean; score: number | null };

const flagged = ({ score }: Scored): boolean => score !== null && score > DEFAULT_THRESHOLDS.driftMax;

/** Each task with its own answer, and with every other answer of the same model in the same language. */
export async function measurePairs(pairs: Pair[], scorer: Scorer): Promise<Figure[]> {
  const own: Scored[] = [];
  const swapped: Scored[] = [];
  for (const { task, lang, model, qid, category } of pairs) {
    const sources = sourcesIn({ instructions: "", task, steering: [], calls: [], outputSchema: null });
    for (const other of pairs.filter((pair) => pair.lang === lang && pair.model === model)) {
      const sameCategory = other.category === category;
      const scored = { heldOut: isHeldOut(qid), lang, sameCategory, score: await scorer(sources, other.answer) };
      (other.qid === qid ? own : swapped).push(scored);
    }
  }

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
    share("swapped answers caught", swapped, flagged, { atLeast: 85 }),
    share("swapped answers not judged (counted as misses)", swapped, ({ score }) => score === null),
    share("caught when swapped within a category", alike, flagged),
    share("false alarms on whole answers", own, flagged, { atMost: 2 }),
    ...(languages.length > 1 ? byLanguage : []),
  ];
}

/** Each answer streams through every monitor, and is then checked as a final answer. */
export async function measureStreamedPairs(pairs: Pair[]): Promise<Figure> {
  const cases = [];
  for (const { task, answer, qid } of pairs) {
    const stop = await firstBreach({ instructions: "", task, tools: [] }, [{ text: answer, isAnswer: true }]);
    cases.push({ heldOut: isHeldOut(qid), interrupted: stop !== null });
  }
  return share("false alarms of any monitor, streaming included", cases, ({ interrupted }) => interrupted, {
    atMost: 2,
  });
}
