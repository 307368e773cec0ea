import { z } from "zod";
import { startBacktest } from "@/server/commands/start-backtest";
import { backtestRequestSchema, backtestSchema } from "@/server/contract/backtest";
import { idSchema } from "@/server/contract/values";
import { deleteBacktest, readBacktest } from "@/server/store/backtests";
import { DONE, doneSchema, procedure, router } from "../trpc";

const keySchema = z.strictObject({ id: idSchema });

export const backtestsRouter = router({
  start: procedure({
    permission: "configure",
    route: "POST /backtests",
    summary: "Begin to replay recorded runs against a draft policy or draft thresholds",
    input: backtestRequestSchema,
    output: backtestSchema,
  }).mutation(({ input }) => startBacktest(input)),

  get: procedure({
    permission: "configure",
    route: "GET /backtests/{id}",
    summary: "Read a backtest's progress and findings",
    input: keySchema,
    output: backtestSchema,
  }).query(({ input }) => readBacktest(input.id)),

  remove: procedure({
    permission: "configure",
    route: "DELETE /backtests/{id}",
    summary: "Stop a backtest, and forget it",
    input: keySchema,
    output: doneSchema,
  }).mutation(async ({ input }) => {
    await deleteBacktest(input.id);
    return DONE;
  }),
});
