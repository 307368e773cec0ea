import { z } from "zod";
import { revokeGrant } from "@/server/commands/revoke-grant";
import { grantSchema } from "@/server/contract/grants";
import { idSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { listGrants } from "@/server/store/grants";
import { procedure, router } from "../trpc";

export const grantsRouter = router({
  list: procedure({
    permission: "read",
    route: "GET /grants",
    summary: "List standing grants, newest first",
    input: pageRequestSchema.extend({ active: z.boolean().optional() }),
    output: pageSchema(grantSchema),
  }).query(({ input }) => listGrants(input)),

  revoke: procedure({
    permission: "decide",
    route: "DELETE /grants/{id}",
    summary: "Revoke a grant",
    input: z.strictObject({ id: idSchema }),
    output: grantSchema,
  }).mutation(({ input, ctx }) => revokeGrant(input.id, ctx.caller.actor)),
});
