import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { log } from "@/server/log";
import { Prisma, PrismaClient } from "./generated/client";
import { CommitInDoubt, DatabaseLost } from "./outages";
import { Pipe } from "./pipe";
import { nameSession } from "./replicas";

export type Tx = Prisma.TransactionClient;

export const { sql } = Prisma;

type Statement = { text: string; values: unknown[] };

const POOL_SIZE = 16;
// The adapter reads and writes times without their zone. Compiling a report's query takes longer than running it, and
// with less memory its sorts and joins spill to disk.
const SESSION = "-c TimeZone=UTC -c jit=off -c work_mem=16MB";
const WAIT_MS = 30_000;
const TRANSACTION_MS = 60_000;

let client: PrismaClient | undefined;
let pool: pg.Pool | undefined;

const MOST_PREPARED = 500;
const statementNames = new Map<string, string>();

/** A named statement is parsed once for each connection. The empty name is Postgres's for one that is not kept. */
function nameOf(sql: string): string {
  if (!statementNames.has(sql) && statementNames.size < MOST_PREPARED)
    statementNames.set(sql, `s${statementNames.size}`);
  return statementNames.get(sql) ?? "";
}

/** Prisma does not say which connection a transaction has, so the pool tells whoever is opening one. */
const opening = new AsyncLocalStorage<{ connection?: pg.PoolClient }>();
const pipes = new WeakMap<Tx, Pipe>();
const broken = new WeakSet<pg.PoolClient>();

class TellingPool extends pg.Pool {
  override connect(...callback: []): Promise<pg.PoolClient> {
    const asker = opening.getStore();
    const connecting = super.connect(...callback);
    if (!asker || callback.length > 0) return connecting;
    return connecting.then((connection) => {
      asker.connection ??= connection;
      return connection;
    });
  }
}

/** A server names itself as `replica`, so that the others can end its sessions if it freezes. */
export function openDatabase(connectionString: string, replica?: string): void {
  pool = new TellingPool({
    connectionString,
    max: POOL_SIZE,
    connectionTimeoutMillis: WAIT_MS,
    pipeline: true,
    options: SESSION,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  });
  pool.on("connect", (connection) => {
    connection.on("error", () => broken.add(connection));
    if (replica) nameSession(connection, replica);
  });
  const adapter = new PrismaPg(pool, {
    disposeExternalPool: true,
    statementNameGenerator: ({ sql }) => nameOf(sql),
    onPoolError: (error) => log.warn({ cause: error.message }, "lost an idle database connection"),
  });
  client = new PrismaClient({ adapter, transactionOptions: { maxWait: WAIT_MS, timeout: TRANSACTION_MS } });
}

/** A transaction in which `read` and `write` bypass Prisma, and a `write` is not waited for until the end. */
export async function piped<Result>(body: (tx: Tx) => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + TRANSACTION_MS;
  const asker: { connection?: pg.PoolClient } = {};
  let pipe: Pipe | undefined;
  let committing = false;
  async function inside(tx: Tx): Promise<Result> {
    if (!asker.connection) throw new Error("Prisma opened a transaction without a connection from the pool.");
    pipe = new Pipe(asker.connection, deadline);
    pipes.set(tx, pipe);
    const result = await body(tx).finally(() => pipe?.close());
    committing = true;
    return result;
  }
  const result = await opening
    .run(asker, () => db().$transaction(inside))
    .catch(async (error: unknown) => {
      if (committing) throw new CommitInDoubt(error);
      if (!asker.connection || broken.has(asker.connection)) throw new DatabaseLost(error);
      await pipe?.settle();
      throw error;
    });
  await pipe?.settle();
  return result;
}

/** For the statements that every task makes many times. Prisma's own cost for each was more than Postgres's. */
export async function read<Row>(tx: Tx, { text, values }: Statement): Promise<Row[]> {
  const statement = { name: nameOf(text), text, values };
  if (pool && tx === client) return (await pool.query(statement)).rows;
  return pipes.get(tx)?.read<Row>(statement) ?? tx.$queryRawUnsafe<Row[]>(text, ...values);
}

export async function write(tx: Tx, { text, values }: Statement): Promise<void> {
  const pipe = pipes.get(tx);
  if (pipe) pipe.write({ name: nameOf(text), text, values });
  else await tx.$executeRawUnsafe(text, ...values);
}

export async function closeDatabase(): Promise<void> {
  await client?.$disconnect();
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
