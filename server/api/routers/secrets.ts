import { z } from "zod";
import { describeSecrets, removeSecret, saveSecret } from "@/server/commands/manage-secrets";
import { secretInfoSchema, secretValueSchema } from "@/server/contract/secrets";
import { nameSchema, pageRequestSchema, pageSchema } from "@/server/contract/values";
import { pageOf } from "../page-of";
import { DONE, doneSchema, procedure, router } from "../trpc";

export const secretsRouter = router({
  list: procedure({
    permission: "configure",
    route: "GET /secrets",
    summary: "List secrets, without their values",
    input: pageRequestSchema,
    output: pageSchema(secretInfoSchema),
  }).query(async ({ input }) => pageOf(await describeSecrets(), input)),

  set: procedure({
    permission: "configure",
    route: "PUT /secrets/{name}",
    summary: "Store or replace a secret",
    input: z.strictObject({ name: nameSchema, value: secretValueSchema }),
    output: doneSchema,
  }).mutation(async ({ input, ctx }) => {
    await saveSecret(input.name, input.value, ctx.caller.actor);
    return DONE;
  }),

  remove: procedure({
    permission: "configure",
    route: "DELETE /secrets/{name}",
    summary: "Delete a secret that nothing uses",
    input: z.strictObject({ name: nameSchema }),
    output: doneSchema,
  }).mutation(async ({ input, ctx }) => {
    await removeSecret(input.name, ctx.caller.actor);
    return DONE;
  }),
});
