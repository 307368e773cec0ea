import type pg from "pg";
import { type Answer, type Statement, sendBurst } from "./burst";

const BEGIN = { text: "BEGIN", values: [] };
const COMMIT = { text: "COMMIT", values: [] };

/**
 * One transaction, in as few round trips as its reads allow. A write waits to leave with the next read or with the
 * commit, and reads that are issued together leave together. The order is kept, so a read sees every write before it.
 */
export class Pipe {
  /** What made Postgres refuse the rest of the transaction. */
  failure: unknown;
  private waiting: Statement[] = [BEGIN];
  private next: { answers: Promise<Answer[]>; settle: (answers: Promise<Answer[]>) => void } | undefined;
  private open = true;

  /** `deadline` is on `performance.now()`'s clock. */
  constructor(
    private readonly connection: pg.PoolClient,
    private readonly deadline: number,
  ) {}

  write(statement: Statement): void {
    this.checkOpen();
    this.waiting.push(statement);
  }

  /** The writes that have not left yet, for a caller who would rather amend one than add another. */
  get unsent(): readonly Statement[] {
    this.checkOpen();
    return this.waiting;
  }

  async read<Row>(statement: Statement): Promise<Row[]> {
    this.write(statement);
    const index = this.waiting.length - 1;
    if (!this.next) {
      let settle: (answers: Promise<Answer[]>) => void = () => {};
      const answers = new Promise<Answer[]>((resolve) => {
        settle = resolve;
      });
      this.next = { answers, settle };
      process.nextTick(() => this.next && this.send());
    }
    return (await this.next.answers)[index]?.rows as Row[];
  }

  /** For Prisma, which reads its answers in its own way. */
  query(config: pg.QueryConfig): Promise<pg.QueryResult> {
    if (this.open && this.waiting.length > 0) this.send();
    this.checkOpen();
    return this.connection.query(config);
  }

  /** Resolves to false when Postgres rolled back instead, as it does after any statement has failed. */
  async commit(): Promise<boolean> {
    this.write(COMMIT);
    this.open = false;
    return (await this.send()).at(-1)?.command === "COMMIT";
  }

  async rollBack(): Promise<void> {
    this.open = false;
    if (this.next) this.send();
    await this.connection.query("ROLLBACK");
  }

  /** Sent after the transaction's end, a statement would commit by itself, or in somebody else's transaction. */
  private checkOpen(): void {
    if (!this.open) throw new Error("The transaction has ended.");
    if (performance.now() > this.deadline) throw new Error("The transaction has run out of time.");
  }

  private send(): Promise<Answer[]> {
    let answers: Promise<Answer[]>;
    try {
      answers = sendBurst(this.connection, this.waiting);
    } catch (error) {
      // Postgres knows nothing of this failure, and would commit the rest.
      this.open = false;
      answers = Promise.reject(error);
    }
    answers.catch((error: unknown) => (this.failure ??= error));
    this.next?.settle(answers);
    this.next = undefined;
    this.waiting = [];
    return answers;
  }
}
