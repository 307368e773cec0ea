import { CommitInDoubt } from "./outages";

const MOST_TOGETHER = 32;

type Entry<Shared> = {
  body: (shared: Shared) => Promise<unknown>;
  group: string | undefined;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
};

type Transact<Shared> = <Result>(key: string, body: (shared: Shared) => Promise<Result>) => Promise<Result>;

/**
 * One queue of transactions for each key. Waiting here keeps a wide fan-out from holding every connection at the row's
 * lock, and lets neighbours of the same group share one transaction, and so one commit.
 */
export class KeyedQueue<Shared> {
  private readonly queues = new Map<string, Entry<Shared>[]>();

  constructor(private readonly transact: Transact<Shared>) {}

  /** A body with a `group` must be safe to run again: if a shared transaction rolls back, each is tried by itself. */
  join<Result>(key: string, body: (shared: Shared) => Promise<Result>, group?: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      const entry = { body, group, resolve: resolve as (result: unknown) => void, reject };
      const queue = this.queues.get(key);
      if (queue) queue.push(entry);
      else void this.drain(key, [entry]);
    });
  }

  private async drain(key: string, queue: Entry<Shared>[]): Promise<void> {
    this.queues.set(key, queue);
    while (queue.length > 0) {
      const group = queue[0]?.group;
      let count = 1;
      while (group !== undefined && count < MOST_TOGETHER && queue[count]?.group === group) count += 1;
      await this.carryOut(key, queue.splice(0, count));
    }
    this.queues.delete(key);
  }

  private async carryOut(key: string, entries: Entry<Shared>[]): Promise<void> {
    try {
      const results = await this.transact(key, async (shared) => {
        const results: unknown[] = [];
        for (const { body } of entries) results.push(await body(shared));
        return results;
      });
      for (const [index, { resolve }] of entries.entries()) resolve(results[index]);
    } catch (error) {
      if (entries.length === 1 || error instanceof CommitInDoubt) for (const { reject } of entries) reject(error);
      else for (const entry of entries) await this.carryOut(key, [entry]);
    }
  }
}
