import { setTimeout as sleep } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import type pg from "pg";
import { nameOf, type Statement, sendBurst } from "./burst";
import { Prisma, PrismaClient } from "./generated/client";
import { CommitInDoubt, DatabaseLost } from "./outages";
import { Pipe } from "./pipe";
import { broken, KEEP_OPEN, tend } from "./pools";
import { prismaOn, SharingPool } from "./prisma-on-pipe";

export type Tx = Prisma.TransactionClient;

export const { sql } = Prisma;

/** Apart, so that slow reports cannot keep runs waiting for a connection. */
const POOL_SIZES = { piped: 12, prisma: 10 };
// The adapter reads and writes times without their zone. Compiling a report's query takes longer than running it, and
// with less memory its sorts and joins spill to disk.
const SESSION = "-c TimeZone=UTC -c jit=off -c work_mem=16MB";
// Left to itself the planner would keep a scan that it chose while a table was small, and walk a queue's dead rows in a
// bitmap each time, where an index scan marks them once.
const BY_INDEX = "-c enable_seqscan=off -c enable_bitmapscan=off";
const WAIT_MS = 30_000;
const TRANSACTION_MS = 60_000;

let client: PrismaClient | undefined;
let pool: pg.Pool | undefined;

const pipes = new WeakMap<Tx, Pipe>();

function openPool(connectionString: string, max: number, options: string, replica?: string): pg.Pool {
  const settings = { connectionString, max, options, pipeline: true, connectionTimeoutMillis: WAIT_MS };
  return tend(new SharingPool({ ...settings, ...KEEP_OPEN }), replica);
}

/** A server names itself as `replica`, so that the others can end its sessions if it freezes. */
export function openDatabase(connectionString: string, replica?: string): void {
  pool = openPool(connectionString, POOL_SIZES.piped, `${SESSION} ${BY_INDEX}`, replica);
  const adapter = new PrismaPg(openPool(connectionString, POOL_SIZES.prisma, SESSION, replica), {
    disposeExternalPool: true,
    statementNameGenerator: ({ sql }) => nameOf(sql, "p"),
  });
  client = new PrismaClient({ adapter, transactionOptions: { maxWait: WAIT_MS, timeout: TRANSACTION_MS } });
}

function connect(): Promise<pg.PoolClient> {
  if (!pool) throw new Error("The database is not open.");
  return pool.connect().catch((error: unknown) => {
    throw new DatabaseLost(error);
  });
}

/** A transaction in which `read` and `write` bypass Prisma, and a `write` is not waited for until the end. */
export async function piped<Result>(body: (tx: Tx) => Promise<Result>): Promise<Result> {
  const connection = await connect();
  const pipe = new Pipe(connection, performance.now() + TRANSACTION_MS);
  const { tx, close } = prismaOn(db(), pipe);
  pipes.set(tx, pipe);
  let committing = false;
  try {
    const result = await body(tx);
    committing = !broken.has(connection);
    if (await pipe.commit()) return result;
    throw new Error("The transaction was rolled back, because a statement in it had failed.");
  } catch (error) {
    await pipe.rollBack().catch(() => broken.add(connection));
    // A connection that still answers was not ended in the middle of the commit.
    if (broken.has(connection)) throw committing ? new CommitInDoubt(error) : new DatabaseLost(error);
    throw pipe.failure ?? error;
  } finally {
    close();
    connection.release(broken.has(connection));
  }
}

/** One transaction in one round trip, for statements that need nothing from each other. Resolves to the rows of each. */
export async function atOnce<Rows extends unknown[][]>(...statements: Statement[]): Promise<Rows> {
  const connection = await connect();
  try {
    const answers = await sendBurst(connection, statements);
    connection.release();
    return answers.map(({ rows }) => rows) as Rows;
  } catch (error) {
    connection.release(true);
    throw error;
  }
}

/** For the statements that every task makes many times. Prisma's own cost for each was more than Postgres's. */
export async function read<Row>(tx: Tx, statement: Statement): Promise<Row[]> {
  if (tx === client) return (await atOnce<[Row[]]>(statement))[0];
  return pipes.get(tx)?.read<Row>(statement) ?? tx.$queryRawUnsafe<Row[]>(statement.text, ...statement.values);
}

export async function write(tx: Tx, statement: Statement): Promise<void> {
  const pipe = pipes.get(tx);
  if (pipe) pipe.write(statement);
  else await tx.$executeRawUnsafe(statement.text, ...statement.values);
}

export function unsentWrites(tx: Tx): readonly Statement[] {
  return pipes.get(tx)?.unsent ?? [];
}

export async function closeDatabase(): Promise<void> {
  await Promise.all([client?.$disconnect(), pool?.ending || pool?.end()]);
}

export function db(): PrismaClient {
  if (!client) throw new Error("The database is not open.");
  return client;
}

export async function databaseAnswers(withinMs: number): Promise<boolean> {
  const answered = db().$queryRaw`SELECT 1`.then(
    () => true,
    () => false,
  );
  return Promise.race([answered, sleep(withinMs, false, { ref: false })]);
}
