import { readChecklist } from "@/server/commands/read-checklist";
import { readPresent } from "@/server/commands/read-present";
import { readTrends } from "@/server/commands/read-trends";
import { checklistSchema, presentSchema, trendsRequestSchema, trendsSchema } from "@/server/contract/dashboard";
import { noInput, procedure, router } from "../trpc";

export const dashboardRouter = router({
  now: procedure({
    permission: "read",
    route: "GET /dashboard/now",
    summary: "Say what waits for the caller, what is running and how the supervisor is",
    input: noInput,
    output: presentSchema,
  }).query(({ ctx }) => readPresent(ctx.caller)),

  trends: procedure({
    permission: "read",
    route: "GET /dashboard/trends",
    summary: "Count recent runs by outcome, cost and cause",
    input: trendsRequestSchema,
    output: trendsSchema,
  }).query(({ input }) => readTrends(input)),

  checklist: procedure({
    permission: "read",
    route: "GET /dashboard/checklist",
    summary: "Say which steps of setting up are done",
    input: noInput,
    output: checklistSchema,
  }).query(() => readChecklist()),
});
