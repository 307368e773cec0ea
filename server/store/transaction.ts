import type pg from "pg";
import type { BatchingClient } from "./batching-client";
import { type Statement, toQuery } from "./statement";

/**
 * A transaction on a connection in `pg`'s pipeline mode, in as few round trips as its reads allow. Statements run in
 * the order given, so a read sees every change that was queued before it.
 */
export class RunTx {
  /** What made Postgres refuse the rest of the transaction. */
  failure: unknown;
  private queued: Statement[] = [];
  private readonly rows = new Map<string, object>();
  private open = true;

  /** `deadline` is on `performance.now()`'s clock. */
  constructor(
    private readonly connection: BatchingClient,
    private readonly deadline: number,
    begin: string,
  ) {
    void this.send({ text: begin });
  }

  /** For a change whose answer nobody needs. It is sent with the next read or the commit, which fails if it does. */
  queue(statement: Statement): void {
    this.checkOpen();
    this.queued.push(statement);
  }

  /** The changes that have not been sent yet, for a caller who would rather amend one than add another. */
  get unsent(): readonly Statement[] {
    this.checkOpen();
    return this.queued;
  }

  async read<Row>(statement: Statement): Promise<Row[]> {
    this.sendQueued();
    return (await this.send(toQuery(statement))).rows;
  }

  /** One object for each row, however often it is read, so that a change made through one reference is seen by all. */
  track<Row extends { id: string }>(row: Row): Row {
    const known = Object.assign(this.rows.get(row.id) ?? row, row);
    this.rows.set(row.id, known);
    return known;
  }

  /** Resolves to false when Postgres rolled back instead, as it does after any statement has failed. */
  async commit(): Promise<boolean> {
    this.sendQueued();
    this.open = false;
    return (await this.send({ text: "COMMIT" })).command === "COMMIT";
  }

  async rollBack(): Promise<void> {
    this.open = false;
    await this.connection.query("ROLLBACK");
  }

  /** Sent after the transaction's end, a statement would commit by itself, or in somebody else's transaction. */
  private checkOpen(): void {
    if (!this.open) throw new Error("The transaction has ended.");
    if (performance.now() > this.deadline) throw new Error("The transaction has run out of time.");
  }

  private sendQueued(): void {
    this.checkOpen();
    // Closed meanwhile: if a value cannot be written, Postgres knows nothing of it and would commit the rest.
    this.open = false;
    for (const query of this.queued.splice(0).map(toQuery)) void this.send(query);
    this.open = true;
  }

  private send(query: pg.QueryConfig): Promise<pg.QueryResult> {
    this.connection.batch();
    const answer = this.connection.query(query);
    answer.catch((error: unknown) => (this.failure ??= error));
    return answer;
  }
}
