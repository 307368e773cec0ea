import { tooMany } from "@/server/contract/errors";

/** Bounds how much is held at once under one key. */
export class Quota {
  private readonly held = new Map<string, number>();

  constructor(
    private readonly most: number,
    private readonly refusal: string,
  ) {}

  /** All that `work` takes is given back when it ends, however it ends. */
  async lend<Result>(key: string, work: (take: (amount: number) => void) => Promise<Result>): Promise<Result> {
    let taken = 0;
    try {
      return await work((amount) => {
        if ((this.held.get(key) ?? 0) + amount > this.most) throw tooMany(this.refusal);
        this.add(key, amount);
        taken += amount;
      });
    } finally {
      this.add(key, -taken);
    }
  }

  private add(key: string, amount: number): void {
    const total = (this.held.get(key) ?? 0) + amount;
    if (total === 0) this.held.delete(key);
    else this.held.set(key, total);
  }
}
