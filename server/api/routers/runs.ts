import { z } from "zod";
import { signalRun } from "@/server/commands/signal-run";
import { startRun } from "@/server/commands/start-run";
import { runEventSchema } from "@/server/contract/events";
import { LIMITS } from "@/server/contract/limits";
import { runRequestSchema } from "@/server/contract/run-request";
import { runSchema, runStatusSchema, runSummarySchema, signalSchema } from "@/server/contract/runs";
import { idSchema, nameSchema, pageRequestSchema, pageSchema, textSchema } from "@/server/contract/values";
import { listEvents } from "@/server/store/read-events";
import { listRuns, readRun } from "@/server/store/read-runs";
import { procedure, router } from "../trpc";

export const runsRouter = router({
  start: procedure({
    permission: "operate",
    route: "POST /runs",
    summary: "Start a run",
    input: runRequestSchema,
    output: runSchema,
  }).mutation(({ input, ctx }) => startRun(input, ctx.caller.actor)),

  list: procedure({
    permission: "read",
    route: "GET /runs",
    summary: "List runs, newest first",
    input: pageRequestSchema.extend({
      status: runStatusSchema.optional(),
      agent: nameSchema.optional(),
      search: textSchema(200).optional(),
    }),
    output: pageSchema(runSummarySchema),
  }).query(({ input }) => listRuns(input)),

  get: procedure({
    permission: "read",
    route: "GET /runs/{id}",
    summary: "Read a run",
    input: z.strictObject({ id: idSchema }),
    output: runSchema,
  }).query(({ input }) => readRun(input.id)),

  events: procedure({
    permission: "read",
    route: "GET /runs/{id}/events",
    summary: "List a run's events in order",
    input: z.strictObject({
      id: idSchema,
      after: z.int32().min(0).default(0),
      cursor: z
        .string()
        .regex(/^\d{1,9}$/, "is not a cursor that this list returned")
        .nullish(),
      limit: z.number().int().min(1).max(LIMITS.eventsPageSize).default(LIMITS.eventsPageSize),
      delegationId: idSchema.optional(),
    }),
    output: pageSchema(runEventSchema),
  }).query(({ input: { id, after, cursor, limit, delegationId } }) =>
    listEvents({ runId: id, after: Math.max(after, Number(cursor ?? 0)), limit, delegationId }),
  ),

  signal: procedure({
    permission: "operate",
    route: "POST /runs/{id}/signal",
    summary: "Send a run a signal, such as cancel",
    input: signalSchema.extend({ id: idSchema }),
    output: runSchema,
  }).mutation(({ input: { id, ...signal }, ctx }) => signalRun(id, signal, ctx.caller.actor)),
});
