import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { BatchingClient } from "./batching-client";
import { Prisma, PrismaClient } from "./generated/client";
import { CommitInDoubt, DatabaseLost } from "./outages";
import { broken, openPool } from "./pools";
import { nameOf, type Statement, toQuery } from "./statement";
import { RunTx } from "./transaction";

/** Prisma's client, or one of its transactions. It serves everything but the changes to a run, which use a `RunTx`. */
export type PrismaTx = Prisma.TransactionClient;

/** For a statement that is needed on both paths. */
export type Queryable = PrismaTx | RunTx;

export const { sql } = Prisma;

/** Compiling a report's query takes longer than running it, and with less memory its sorts and joins spill to disk. */
const FOR_REPORTS = { jit: "off", work_mem: "16MB" };
// Left to itself the planner would keep a scan that it chose while a table was small, and walk a queue's dead rows in a
// bitmap each time, where an index scan marks them once.
const BY_INDEX = { jit: "off", enable_seqscan: "off", enable_bitmapscan: "off" };
const WAIT_MS = 30_000;
const TRANSACTION_MS = 60_000;

let client: PrismaClient | undefined;
let pool: pg.Pool | undefined;

/** Runs have a pool of their own, so that slow reports cannot keep them waiting for a connection. */
export function openDatabase(url: string, replica?: string): void {
  // The time-out also ends a connection whose far end has gone dead without closing it.
  pool = openPool(url, {
    Client: BatchingClient,
    max: 12,
    pipeline: true,
    query_timeout: TRANSACTION_MS,
    replica,
    settings: BY_INDEX,
  });
  const adapter = new PrismaPg(openPool(url, { max: 10, replica, settings: FOR_REPORTS }), {
    disposeExternalPool: true,
    statementNameGenerator: ({ sql }) => nameOf(sql),
  });
  client = new PrismaClient({ adapter, transactionOptions: { maxWait: WAIT_MS, timeout: TRANSACTION_MS } });
}

export async function closeDatabase(): Promise<void> {
  await Promise.all([client?.$disconnect(), pool?.ending || pool?.end()]);
}

export function db(): PrismaClient {
  if (!client) throw new Error("The database is not open.");
  return client;
}

function connect(): Promise<pg.PoolClient & BatchingClient> {
  if (!pool) throw new Error("The database is not open.");
  return (pool.connect() as Promise<pg.PoolClient & BatchingClient>).catch((error: unknown) => {
    throw new DatabaseLost(error);
  });
}

/** `begin` may hold further statements, without parameters, which then cost no message of their own. */
export async function transaction<Result>(body: (tx: RunTx) => Promise<Result>, begin = "BEGIN"): Promise<Result> {
  const connection = await connect();
  const tx = new RunTx(connection, performance.now() + TRANSACTION_MS, begin);
  let committing = false;
  try {
    const result = await body(tx);
    committing = !broken.has(connection);
    if (await tx.commit()) return result;
    throw new Error("The transaction was rolled back, because a statement in it had failed.");
  } catch (error) {
    await tx.rollBack().catch(() => broken.add(connection));
    // A connection that still answers was not ended in the middle of the commit.
    if (broken.has(connection)) throw committing ? new CommitInDoubt(error) : new DatabaseLost(error);
    throw tx.failure ?? error;
  } finally {
    connection.release(broken.has(connection));
  }
}

/** Sends the statements together and runs them in order, in one round trip. Resolves to the rows of each. */
export async function pipelined<Rows extends unknown[][]>(...statements: Statement[]): Promise<Rows> {
  const queries = statements.map(toQuery);
  const connection = await connect();
  connection.batch();
  const answers = await Promise.allSettled(queries.map((query) => connection.query(query)));
  connection.release(answers.some(({ status }) => status === "rejected"));
  return answers.map((answer) => {
    if (answer.status === "rejected") throw answer.reason;
    return answer.value.rows;
  }) as Rows;
}

/** Outside a transaction it uses the runs' pool, since Prisma's own cost for a short statement exceeds Postgres's. */
export async function read<Row>(on: Queryable, statement: Statement): Promise<Row[]> {
  if (on instanceof RunTx) return on.read(statement);
  if (on === client) return (await pipelined<[Row[]]>(statement))[0];
  return on.$queryRawUnsafe<Row[]>(statement.text, ...statement.values);
}

export async function write(on: Queryable, statement: Statement): Promise<void> {
  await (on instanceof RunTx ? on.read(statement) : on.$executeRawUnsafe(statement.text, ...statement.values));
}
