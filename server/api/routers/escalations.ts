import { z } from "zod";
import { decideEscalation } from "@/server/commands/decide-escalation";
import {
  decisionSchema,
  escalationKindSchema,
  escalationSchema,
  escalationStatusSchema,
} from "@/server/contract/escalations";
import { idSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { countOpenEscalations, listEscalations, readEscalation } from "@/server/store/read-escalations";
import { noInput, procedure, router } from "../trpc";

export const escalationsRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /escalations",
    summary: "List inbox items",
    input: pageRequestSchema.extend({
      status: z.enum([...escalationStatusSchema.options, "closed"]).optional(),
      runId: idSchema.optional(),
      kind: escalationKindSchema.optional(),
    }),
    output: pageSchema(escalationSchema),
  }).query(({ input }) => listEscalations(input)),

  count: procedure({
    permission: "read",
    route: "GET /escalations/count",
    summary: "Count the open inbox items",
    input: noInput,
    output: z.object({ open: z.number() }),
  }).query(async () => ({ open: await countOpenEscalations() })),

  get: procedure({
    permission: "read",
    route: "GET /escalations/{id}",
    summary: "Read an inbox item",
    input: z.strictObject({ id: idSchema }),
    output: escalationSchema,
  }).query(({ input }) => readEscalation(input.id)),

  decide: procedure({
    permission: "decide",
    route: "POST /escalations/{id}/decision",
    summary: "Decide an inbox item",
    input: decisionSchema.extend({ id: idSchema }),
    output: escalationSchema,
  }).mutation(({ input: { id, ...decision }, ctx }) => decideEscalation(id, decision, ctx.caller.actor)),
});
