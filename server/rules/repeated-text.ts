/** Drafting a passage and then writing it out again, even twice, is ordinary work. */
const TIMES_ALLOWED = 3;
const GOLDEN_RATIO = 0x9e3779b1;

/**
 * Follows a text as it grows, and counts the characters since it last said something new. It keeps a rolling hash of the
 * last 32 characters, and looks up one in eight. Which ones depends on the text alone, so a repeat meets the same.
 */
export class RepeatedText {
  repeatedChars = 0;
  private hash = 0;
  private readonly seen = new Map<number, number>();

  /** Returns whether the piece held anything new. */
  add(piece: string): boolean {
    let isNew = false;
    for (let at = 0; at < piece.length; at++) {
      const mixed = Math.imul(piece.charCodeAt(at) + 1, GOLDEN_RATIO);
      this.hash = ((this.hash << 1) + (mixed ^ (mixed >>> 15))) | 0;
      this.repeatedChars++;
      if (this.hash >>> 29 !== 0) continue;
      const times = this.seen.get(this.hash) ?? 0;
      if (times >= TIMES_ALLOWED) continue;
      this.seen.set(this.hash, times + 1);
      this.repeatedChars = 0;
      isNew = true;
    }
    return isNew;
  }
}
