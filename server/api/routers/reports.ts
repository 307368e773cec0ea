import { readBreakdown, readSummary } from "@/server/commands/read-report";
import { breakdownSchema, groupingSchema, reportScopeSchema, summarySchema } from "@/server/contract/reports";
import { procedure, router } from "../trpc";

export const reportsRouter = router({
  summary: procedure({
    permission: "read",
    route: "GET /reports/summary",
    summary: "Report on a period, a run or a labelled group of runs",
    input: reportScopeSchema,
    output: summarySchema,
  }).query(({ input }) => readSummary(input)),

  breakdown: procedure({
    permission: "read",
    route: "GET /reports/breakdown",
    summary: "Give the same figures by agent, capability, pattern or day",
    input: reportScopeSchema.extend({ by: groupingSchema.default("agent") }),
    output: breakdownSchema,
  }).query(({ input: { by, ...scope } }) => readBreakdown(scope, by)),
});
