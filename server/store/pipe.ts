import type pg from "pg";

/**
 * Statements on one transaction's connection, sent without waiting for the answers to earlier ones. Postgres runs them
 * in order, so a read still sees every write before it, and whatever is issued in one go shares one packet.
 */
export class Pipe {
  private readonly writes: Promise<unknown>[] = [];
  private failure: unknown;
  private corked = false;
  private open = true;

  /** By `deadline`, on `performance.now()`'s clock, Prisma may be rolling the transaction back. */
  constructor(
    private readonly client: pg.PoolClient,
    private readonly deadline: number,
  ) {}

  read<Row>(statement: pg.QueryConfig): Promise<Row[]> {
    // Sent after the transaction's end, a statement would commit by itself.
    if (!this.open || performance.now() > this.deadline) throw new Error("The transaction has ended.");
    this.cork();
    return this.client.query(statement).then(({ rows }) => rows as Row[]);
  }

  write(statement: pg.QueryConfig): void {
    this.writes.push(this.read(statement).catch((error: unknown) => (this.failure ??= error)));
  }

  close(): void {
    this.open = false;
  }

  /** Throws what the first failed write did. Postgres has then refused all that followed, the commit too. */
  async settle(): Promise<void> {
    await Promise.all(this.writes);
    if (this.failure) throw this.failure;
  }

  private cork(): void {
    if (this.corked) return;
    const { stream } = this.client.connection;
    this.corked = true;
    stream.cork();
    process.nextTick(() => {
      this.corked = false;
      stream.uncork();
    });
  }
}
