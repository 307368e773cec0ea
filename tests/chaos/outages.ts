/** The times in which no replica could work. They do not overlap, and are not counted against a takeover. */
export class Outages {
  private readonly spans: { from: number; to: number }[] = [];

  get isOn(): boolean {
    return this.spans.at(-1)?.to === Number.POSITIVE_INFINITY;
  }

  async during<Result>(fault: () => Promise<Result>): Promise<Result> {
    const span = { from: Date.now(), to: Number.POSITIVE_INFINITY };
    this.spans.push(span);
    try {
      return await fault();
    } finally {
      span.to = Date.now();
    }
  }

  msBetween(start: number, end: number): number {
    return this.spans.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(to, end) - Math.max(from, start)), 0);
  }

  workingSecondsBetween(start: number, end: number): number {
    return (end - start - this.msBetween(start, end)) / 1000;
  }
}
