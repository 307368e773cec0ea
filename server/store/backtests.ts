import type { Backtest, BacktestReport, BacktestRequest } from "@/server/contract/backtest";
import { WatchbillError } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import { DAY_MS } from "@/server/contract/time";
import { db, sql } from "./database";
import { Prisma } from "./generated/client";
import type { Period } from "./read-records";
import type { RunTx } from "./transaction";

/** All that a replica needs to carry a backtest out. */
export type BacktestOrder = Pick<BacktestRequest, "draft" | "agent"> & { period: Period; revision: number };

export async function insertBacktest({ id, status, ...report }: Backtest, order: BacktestOrder): Promise<void> {
  await db().backtest.deleteMany({ where: { updatedAt: { lt: new Date(Date.now() - DAY_MS) } } });
  const running = await db().backtest.count({ where: { status: "running" } });
  if (running >= LIMITS.backtestsAtOnce) {
    throw new WatchbillError("CONFLICT", `${running} backtests are running. Try again when one has finished.`);
  }
  await db().backtest.create({ data: { id, status, report, request: order as Prisma.InputJsonObject } });
}

/** False once it has been deleted, which is how it is stopped. */
export async function updateBacktest({ id, status, ...report }: Backtest): Promise<boolean> {
  const request = status === "running" ? undefined : Prisma.DbNull;
  const { count } = await db().backtest.updateMany({ where: { id }, data: { status, report, request } });
  return count > 0;
}

export async function findBacktest(id: string): Promise<{ backtest: Backtest; order: BacktestOrder | null } | null> {
  const row = await db().backtest.findUnique({ where: { id } });
  if (!row) return null;
  const backtest = { ...(row.report as BacktestReport), id, status: row.status as Backtest["status"] };
  return { backtest, order: row.request as BacktestOrder | null };
}

export async function readBacktest(id: string): Promise<Backtest> {
  const found = await findBacktest(id);
  if (!found) throw new WatchbillError("NOT_FOUND", "There is no such backtest. One is kept for a day.");
  return found.backtest;
}

export async function deleteBacktest(id: string): Promise<void> {
  await db().backtest.deleteMany({ where: { id } });
}

/** Their reports quote runs, so a redaction clears them all. One takes seconds to run again. */
export function deleteAllBacktests(tx: RunTx): void {
  tx.queue(sql`DELETE FROM backtest`);
}
