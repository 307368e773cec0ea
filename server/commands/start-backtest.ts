import { v7 as newId } from "uuid";
import type { Backtest, BacktestRequest } from "@/server/contract/backtest";
import { badInput } from "@/server/contract/errors";
import { planBacktest } from "@/server/engine/jobs/backtest";
import { unknownName } from "@/server/rules/check-request";
import { checkDraft } from "@/server/rules/policy-draft";
import { insertBacktest } from "@/server/store/backtests";
import { publish } from "@/server/store/notices";
import { currentRegistry } from "@/server/store/registry";

/** Begins to compare a draft with what is stored, on the record alone. Its row says how far it has got. */
export async function startBacktest({ draft, agent, from, to }: BacktestRequest): Promise<Backtest> {
  checkDraft(draft);
  const period = { from: from ? Date.parse(from) : 0, to: to ? Date.parse(to) : Date.now() };
  if (period.from >= period.to) throw badInput({ path: "from", message: "must be before the end of the period" });
  const { revision, agents } = await currentRegistry();
  if (agent && draft.kind !== "Thresholds")
    throw badInput({ path: "agent", message: "goes only with draft thresholds" });
  const problems = unknownName("agent", "agent", agent, agents.keys());
  if (problems.length > 0) throw badInput(...problems);
  const order = { draft, agent, period, revision };
  const { passes, caveats } = await planBacktest(order);
  const total = (await Promise.all(passes.map(({ count }) => count()))).reduce((sum, count) => sum + count, 0);
  const backtest: Backtest = { id: newId(), status: "running", done: 0, total, findings: [], caveats };
  await insertBacktest(backtest, order);
  publish({ type: "job", job: { name: "backtest", args: [backtest.id] } });
  return backtest;
}
