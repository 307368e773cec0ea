import { setTimeout as sleep } from "node:timers/promises";
import { PrismaPg } from "@prisma/adapter-pg";
import { log } from "@/server/log";
import { type Prisma, PrismaClient } from "./generated/client";

export type Tx = Prisma.TransactionClient;

const POOL_SIZE = 16;

let client: PrismaClient | undefined;

export function openDatabase(connectionString: string): void {
  const adapter = new PrismaPg(
    // The adapter reads and writes times without their zone.
    { connectionString, max: POOL_SIZE, connectionTimeoutMillis: 30_000, options: "-c TimeZone=UTC" },
    { onPoolError: (error) => log.warn({ cause: error.message }, "lost an idle database connection") },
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
