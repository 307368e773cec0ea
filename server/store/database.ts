import { setTimeout as sleep } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import { log } from "@/server/log";
import { type Prisma, PrismaClient } from "./generated/client";

export type Tx = Prisma.TransactionClient;

const POOL_SIZE = 16;
// The adapter reads and writes times without their zone. Compiling a report's query takes longer than running it, and
// with less memory its sorts and joins spill to disk.
const SESSION = "-c TimeZone=UTC -c jit=off -c work_mem=16MB";

let client: PrismaClient | undefined;

const MOST_PREPARED = 500;
const statementNames = new Map<string, string>();

/** A named statement is parsed once for each connection. The empty name is Postgres's for one that is not kept. */
function nameOf(sql: string): string {
  if (!statementNames.has(sql) && statementNames.size < MOST_PREPARED)
    statementNames.set(sql, `s${statementNames.size}`);
  return statementNames.get(sql) ?? "";
}

export function openDatabase(connectionString: string): void {
  const adapter = new PrismaPg(
    { connectionString, max: POOL_SIZE, connectionTimeoutMillis: 30_000, options: SESSION },
    {
      statementNameGenerator: ({ sql }) => nameOf(sql),
      onPoolError: (error) => log.warn({ cause: error.message }, "lost an idle database connection"),
    },
  );
  client = new PrismaClient({ adapter, transactionOptions: { maxWait: 30_000, timeout: 60_000 } });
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
