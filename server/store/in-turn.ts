import { db, type Tx } from "./database";

/** Runs `work` in a transaction, one at a time for each name, across replicas. */
export function inTurn<Result>(
  name: "registry" | "users" | "holds",
  work: (tx: Tx) => Promise<Result>,
): Promise<Result> {
  return db().$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`watchbill:${name}`}, 0))`;
    return work(tx);
  });
}
