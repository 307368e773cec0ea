import { writeBlackboard } from "@/server/commands/write-blackboard";
import { blackboardEntrySchema, blackboardKeySchema, blackboardWriteSchema } from "@/server/contract/blackboard";
import { idSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listEntries, listVersions } from "@/server/store/blackboard";
import { existingRun } from "@/server/store/read-runs";
import { procedure, router } from "../trpc";

export const blackboardRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /runs/{id}/blackboard",
    summary: "List a run's blackboard, by key",
    input: pageRequestSchema.extend({ id: idSchema }),
    output: pageSchema(blackboardEntrySchema),
  }).query(async ({ input }) => listEntries(await existingRun(input.id), input)),

  history: procedure({
    permission: "read",
    route: "GET /runs/{id}/blackboard/{key}/history",
    summary: "List who wrote what to a key, newest first",
    input: pageRequestSchema.extend({ id: idSchema, key: blackboardKeySchema }),
    output: pageSchema(blackboardEntrySchema),
  }).query(async ({ input }) => listVersions(await existingRun(input.id), input.key, input)),

  write: procedure({
    permission: "operate",
    route: "PUT /runs/{id}/blackboard/{key}",
    summary: "Write a key; with expectedVersion, only if it has not changed",
    input: blackboardWriteSchema.extend({ id: idSchema }),
    output: blackboardEntrySchema,
  }).mutation(({ input: { id, ...write }, ctx }) => writeBlackboard(id, write, ctx.caller.actor)),
});
