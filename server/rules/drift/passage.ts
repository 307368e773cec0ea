import { COMMON_WORDS } from "./common-words";
import { overlap, type Topic, topicOf, withoutSmallNumbers } from "./overlap";

const RUN_LETTERS = 6;
const NARROW_TERMS = 50;

/** Scripts without spaces are left out: their terms are pairs of characters already. */
function letterRunsIn(text: string): Set<string> {
  const words =
    text
      .normalize("NFKC")
      .toLowerCase()
      .match(/(?:(?![\u3000-\u9fff])[\p{L}\p{M}])+/gu) ?? [];
  const line = words.filter((word) => !COMMON_WORDS.has(word)).join(" ");
  const runs = new Set<string>();
  for (let at = 0; at + RUN_LETTERS <= line.length; at++) runs.add(line.slice(at, at + RUN_LETTERS));
  return runs;
}

/** A text to compare with others. It is read only as far as a comparison needs. */
export class Passage {
  private readTopic: Topic | undefined;
  private readRuns: Set<string> | undefined;

  constructor(
    readonly text: string,
    private readonly kind: "prose" | "data" | "instructions" = "prose",
  ) {}

  get topic(): Topic {
    this.readTopic ??= this.kind === "data" ? withoutSmallNumbers(topicOf(this.text)) : topicOf(this.text);
    return this.readTopic;
  }

  private get runs(): Set<string> {
    this.readRuns ??= letterRunsIn(this.text);
    return this.readRuns;
  }

  /** Long instructions touch on so much that any text shares something with them. */
  private get breadth(): number {
    return this.kind === "instructions" ? Math.max(1, Math.sqrt(this.topic.terms / NARROW_TERMS)) : 1;
  }

  /** The cosine of their word stems. */
  wordsSharedWith(other: Passage): number {
    return overlap(this.topic, other.topic) / other.breadth;
  }

  /** The cosine of their runs of six letters. */
  lettersSharedWith(other: Passage): number {
    const theirs = other.runs;
    let shared = 0;
    for (const run of this.runs) if (theirs.has(run)) shared++;
    return shared === 0 ? 0 : shared / Math.sqrt(this.runs.size * theirs.size) / other.breadth;
  }
}
