import { LRUCache } from "lru-cache";
import { tooMany } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";

/** Forgetting the quietest only gives it a full allowance again. */
const KEYS_KEPT = 20_000;

/** A token bucket for each key, kept as the time at which it will be full again. A rate of 0 is no limit. */
export class Rate {
  private readonly fullAt = new LRUCache<string, number>({ max: KEYS_KEPT });

  constructor(
    private readonly perSecond: number,
    private readonly counted: string,
  ) {}

  /** A request that is refused costs nothing, so whoever keeps trying is not shut out for longer. */
  take(key: string, count = 1, now: number = performance.now()): void {
    if (this.perSecond === 0) return;
    const fullAt = Math.max(this.fullAt.get(key) ?? now, now) + this.msFor(count);
    const excess = (fullAt - now) / 1000 - LIMITS.burstSeconds;
    if (excess > 0) {
      throw tooMany(`Too many requests: the limit is ${this.perSecond} a second ${this.counted}.`, Math.ceil(excess));
    }
    this.fullAt.set(key, fullAt);
  }

  giveBack(key: string): void {
    const fullAt = this.fullAt.get(key);
    if (fullAt !== undefined) this.fullAt.set(key, fullAt - this.msFor(1));
  }

  private msFor(count: number): number {
    return (count * 1000) / this.perSecond;
  }
}
