import { CommitInDoubt } from "./outages";

const MOST_TOGETHER = 32;

type Job<Shared> = {
  body: (shared: Shared) => Promise<unknown>;
  group: string | undefined;
  resolve: (result: unknown) => void;
  reject: (error: unknown) => void;
};

type Transact<Shared> = <Result>(key: string, body: (shared: Shared) => Promise<Result>) => Promise<Result>;

/**
 * One line of transactions for each key. Waiting here keeps a wide fan-out from holding every connection at the row's
 * lock, and lets neighbours of the same group share one transaction, and so one commit.
 */
export class Lines<Shared> {
  private readonly lines = new Map<string, Job<Shared>[]>();

  constructor(private readonly transact: Transact<Shared>) {}

  /** A body with a `group` must be safe to run again: if a shared transaction rolls back, each is tried by itself. */
  join<Result>(key: string, body: (shared: Shared) => Promise<Result>, group?: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      const job = { body, group, resolve: resolve as (result: unknown) => void, reject };
      const line = this.lines.get(key);
      if (line) line.push(job);
      else void this.drain(key, [job]);
    });
  }

  private async drain(key: string, line: Job<Shared>[]): Promise<void> {
    this.lines.set(key, line);
    while (line.length > 0) {
      const group = line[0]?.group;
      let count = 1;
      while (group !== undefined && count < MOST_TOGETHER && line[count]?.group === group) count += 1;
      await this.carryOut(key, line.splice(0, count));
    }
    this.lines.delete(key);
  }

  private async carryOut(key: string, jobs: Job<Shared>[]): Promise<void> {
    try {
      const results = await this.transact(key, async (shared) => {
        const results: unknown[] = [];
        for (const { body } of jobs) results.push(await body(shared));
        return results;
      });
      for (const [index, { resolve }] of jobs.entries()) resolve(results[index]);
    } catch (error) {
      if (jobs.length === 1 || error instanceof CommitInDoubt) for (const { reject } of jobs) reject(error);
      else for (const job of jobs) await this.carryOut(key, [job]);
    }
  }
}
