import { liftHold, placeHold } from "@/server/commands/manage-holds";
import { holdRequestSchema, holdSchema, holdTargetSchema } from "@/server/contract/holds";
import { pageSchema } from "@/server/contract/values";
import { listHolds } from "@/server/store/holds";
import { DONE, doneSchema, noInput, procedure, router } from "../trpc";

export const holdsRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /holds",
    summary: "List what is paused or quarantined",
    input: noInput,
    output: pageSchema(holdSchema),
  }).query(async () => ({ items: await listHolds(), nextCursor: null })),

  place: procedure({
    permission: "operate",
    route: "POST /holds",
    summary: "Pause everything, or quarantine an agent or a tool",
    input: holdRequestSchema,
    output: doneSchema,
  }).mutation(({ input, ctx }) => placeHold(input, ctx.caller.actor).then(() => DONE)),

  lift: procedure({
    permission: "operate",
    route: "POST /holds/lift",
    summary: "Lift a hold",
    input: holdTargetSchema,
    output: doneSchema,
  }).mutation(({ input, ctx }) => liftHold(input, ctx.caller.actor).then(() => DONE)),
});
