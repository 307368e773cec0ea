import { db, type Tx } from "./database";

type Queue = "registry" | "users" | "holds" | "audit";

/** Waits until no other transaction has this turn, on any replica, and keeps it until this one ends. */
export async function takeTurn(tx: Tx, name: Queue): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`watchbill:${name}`}, 0))`;
}

/** Runs `work` in a transaction, one at a time for each name, across replicas. */
export function inTurn<Result>(name: Queue, work: (tx: Tx) => Promise<Result>): Promise<Result> {
  return db().$transaction(async (tx) => {
    await takeTurn(tx, name);
    return work(tx);
  });
}
