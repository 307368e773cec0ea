import type { Backtest, BacktestReport } from "@/server/contract/backtest";
import { WatchbillError } from "@/server/contract/errors";
import { LIMITS } from "@/server/contract/limits";
import { db, type Tx } from "./database";

const KEPT_MS = 24 * 3600 * 1000;
/** A backtest that has reported nothing for this long went down with its server. */
const SILENT_MS = 60_000;

function ago(ms: number): Date {
  return new Date(Date.now() - ms);
}

export async function insertBacktest({ id, status, ...report }: Backtest): Promise<void> {
  await db().backtest.deleteMany({ where: { updatedAt: { lt: ago(KEPT_MS) } } });
  const running = await db().backtest.count({ where: { status: "running", updatedAt: { gt: ago(SILENT_MS) } } });
  if (running >= LIMITS.backtestsAtOnce) {
    throw new WatchbillError("CONFLICT", `${running} backtests are running. Try again when one has finished.`);
  }
  await db().backtest.create({ data: { id, status, report } });
}

/** False once it has been deleted, which is how it is stopped. */
export async function updateBacktest({ id, status, ...report }: Backtest): Promise<boolean> {
  const { count } = await db().backtest.updateMany({ where: { id }, data: { status, report } });
  return count > 0;
}

export async function readBacktest(id: string): Promise<Backtest> {
  const row = await db().backtest.findUnique({ where: { id } });
  if (!row) throw new WatchbillError("NOT_FOUND", "There is no such backtest. One is kept for a day.");
  const status = row.status === "running" && row.updatedAt < ago(SILENT_MS) ? "failed" : row.status;
  return { ...(row.report as BacktestReport), id, status: status as Backtest["status"] };
}

export async function deleteBacktest(id: string): Promise<void> {
  await db().backtest.deleteMany({ where: { id } });
}

/** Their reports quote runs, so a redaction clears them all. One takes seconds to run again. */
export async function deleteAllBacktests(tx: Tx): Promise<void> {
  await tx.backtest.deleteMany();
}
